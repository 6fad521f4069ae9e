"""Interleaved timing and its table."""

import statistics
import time


def timed(work):
    def measure():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return measure


def medians(rounds, *measures):
    """In milliseconds, after one round that is not counted. Turns alternate, so that drift hits all alike."""
    samples = [[measure() for measure in measures] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) * 1000 for column in zip(*samples, strict=True)]


def heading(text):
    print(f"\n{text}\n\n| | Ours | Baseline | Ratio | Target |\n|---|---|---|---|---|", flush=True)


def row(name, ours, baseline, target=None, unit="ms"):
    """`target` is the highest ratio that we aim at."""
    verdict = (
        "" if target is None else f"{target:.2f}{', missed' if round(ours / baseline, 2) > target else ''}"
    )
    print(
        f"| {name} | {ours:,.1f} {unit} | {baseline:,.1f} {unit} | {ours / baseline:.2f} | {verdict} |",
        flush=True,
    )
