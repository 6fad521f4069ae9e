"""Keeping git from pruning anything that a removed space needs."""

import re
from pathlib import Path

from dsh_atelier.base.git import nul_separated
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.keeper import keep

_OBJECT_ID = re.compile(rb"\b(?:[0-9a-f]{40}|[0-9a-f]{64})\b")


async def keep_objects(bench: Bench, head: str) -> None:
    """Fails unless all of them are there."""
    named = await _named_objects(bench)
    commits, trees = [await bench.existing(named, kind) for kind in ("commit", "tree")]
    keeper = await keep(bench, head, bench.space.base, *commits, tree=await _index_tree(bench, trees))
    beyond_base = ("--objects", "--quiet", "--missing=allow-promisor", keeper, f"^{bench.space.base}", "--")
    await bench.git("rev-list", "--ignore-missing", *beyond_base, public=True)


async def _index_tree(bench: Bench, trees: list[str]) -> str:
    """One tree that holds all that the index names, and these other trees."""
    own = bench.own
    with bench.scratch_index(own) as index:
        lines = []
        # A tree has no place for the sides of a conflict, open or resolved, so each gets a name of its own.
        for option in ("--unmerged", "--resolve-undo"):
            for entry in (await bench.git("ls-files", option, "-z", at=own, index=index)).fields:
                header, _, name = entry.partition("\t")
                mode, oid, _ = header.split()
                lines += [f"0 {oid}\t{name}"] if option == "--unmerged" else []
                lines += [f"{mode} {oid}\tconflict~{oid}"]
        if lines:
            await bench.git(
                "update-index", "-z", "--index-info", at=own, index=index, stdin=nul_separated(lines)
            )
        trees = [(await bench.git("write-tree", at=own, index=index, public=True)).text, *trees]
    # A file that was added with `-N` is in no tree, yet names the empty blob.
    empty = (await bench.git("hash-object", "-w", "--stdin", stdin=b"", public=True)).text
    entries = [f"100644 blob {empty}\tempty", *(f"040000 tree {tree}\t{tree}" for tree in set(trees))]
    return (await bench.git("mktree", "-z", stdin=nul_separated(entries), public=True)).text


async def _named_objects(bench: Bench) -> set[str]:
    """All that the worktree's log, and any merge or rebase under way, refers to."""
    git_dir = bench.own.git_dir
    notes: list[Path] = [*git_dir.glob("*_HEAD"), *git_dir.glob("*MERGE*")]
    for folder in ("refs", "logs", "rebase-merge", "rebase-apply", "sequencer"):
        notes += (git_dir / folder).rglob("*")
    found = {
        oid.decode() for path in notes if path.is_file() for oid in _OBJECT_ID.findall(path.read_bytes())
    }
    # A reftable keeps the log and the other heads in a form of its own.
    log = await bench.run("log", "-g", "--no-show-signature", "--format=%H", "HEAD", "--", at=bench.own)
    earlier = await bench.run("rev-parse", "-q", "--verify", "ORIG_HEAD", at=bench.own)
    return {*found, *log.text.split(), *earlier.text.split()}
