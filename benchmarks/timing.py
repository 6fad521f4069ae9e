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
    print(f"\n{text}\n\n| | Ours, ms | Baseline, ms | Ours / baseline |\n|---|---|---|---|", flush=True)


def row(name, ours, baseline):
    print(f"| {name} | {ours:.1f} | {baseline:.1f} | {ours / baseline:.2f} |", flush=True)
