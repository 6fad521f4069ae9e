"""One ref that keeps every object of a removed space from being pruned."""

import re
from pathlib import Path

from dsh_atelier.base.git import nul_separated
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.spaces import Space

_OBJECT_ID = re.compile(rb"\b(?:[0-9a-f]{40}|[0-9a-f]{64})\b")


def keeper_ref(space: Space) -> str:
    """Directly under `refs/`, like the stash: git pushes no such ref, not even with `--mirror`."""
    return f"refs/atelier-{space.id}"


async def keep_objects(bench: Bench, head: str) -> None:
    """Fails unless all of them are there."""
    commits = await _named_commits(bench, [head, bench.space.base, keeper_ref(bench.space)])
    tips = (await bench.git("merge-base", "--independent", *commits)).text.split()
    keeper = await bench.stand_in(await _index_tree(bench), *tips, public=True)
    beyond_base = ("--objects", "--quiet", "--missing=allow-promisor", keeper, f"^{bench.space.base}", "--")
    await bench.git("rev-list", "--ignore-missing", *beyond_base, public=True)
    await bench.git("update-ref", keeper_ref(bench.space), keeper, public=True)


async def _index_tree(bench: Bench) -> str:
    """A tree has no place for the sides of a conflict, so each gets a name of its own."""
    own = bench.own
    with bench.scratch_index(own) as index:
        lines = []
        for entry in (await bench.git("ls-files", "--unmerged", "-z", at=own, index=index)).fields:
            header, _, name = entry.partition("\t")
            mode, oid, stage = header.split()
            lines += [f"0 {oid}\t{name}", f"{mode} {oid}\t{name}~{stage}~{oid}"]
        if lines:
            await bench.git(
                "update-index", "-z", "--index-info", at=own, index=index, stdin=nul_separated(lines)
            )
        return (await bench.git("write-tree", at=own, index=index, public=True)).text


async def _named_commits(bench: Bench, names: list[str]) -> list[str]:
    """With all that the worktree's log, and any merge or rebase under way, refers to."""
    git_dir = bench.own.git_dir
    notes: list[Path] = [*git_dir.glob("*_HEAD"), *git_dir.glob("MERGE_*")]
    for folder in ("refs", "rebase-merge", "rebase-apply", "sequencer"):
        notes += (git_dir / folder).rglob("*")
    found = {
        oid.decode() for path in notes if path.is_file() for oid in _OBJECT_ID.findall(path.read_bytes())
    }
    log = await bench.run(
        "log", "-g", "-200", "--no-show-signature", "--format=%H", "HEAD", "--", at=bench.own
    )
    asked = "".join(f"{name}\n" for name in [*names, *found, *log.text.split()])
    kinds = (await bench.git("cat-file", "--batch-check", stdin=asked.encode(), public=True)).text.split("\n")
    return sorted({line.split()[0] for line in kinds if line.split()[1] == "commit"})
