"""The user's word on something that a review has left out."""

import os
import re

from dsh_atelier.base.errors import AtelierError, BadInputError
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.landing.moves import WRITING
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.names import shown
from dsh_atelier.worktrees.review.proposal import read_proposal
from dsh_atelier.worktrees.review.snapshot import GUESSES, UNTRACKED, Reason
from dsh_atelier.worktrees.spaces import Spaces


async def include(spaces: Spaces, bench: Bench, path: str) -> Text:
    name, reason = await _find(bench, path)
    if reason not in GUESSES:
        raise AtelierError(f"{path} cannot be included.", f"无法包含 {path}。")
    bench.report(WRITING)
    spaces.amend(bench.space, wanted=[*bench.space.wanted, shown(name)])
    return Text(f"{shown(name)} is now a part of the task.", f"{shown(name)} 现在属于此任务。")


async def ignore(bench: Bench, path: str) -> Text:
    """Add a rule to the space's `.gitignore`, where the review then shows it."""
    name, reason = await _find(bench, path)
    rules = bench.space.path / ".gitignore"
    if reason not in UNTRACKED or "\n" in name or rules.is_symlink():
        raise AtelierError(
            f"No rule in .gitignore can ignore {path}.", f".gitignore 中的规则无法忽略 {path}。"
        )
    earlier = rules.read_bytes() if rules.exists() else b""
    newline = b"\r\n" if b"\r\n" in earlier else b"\n"
    gap = newline if earlier and not earlier.endswith(b"\n") else b""
    rule = re.sub(rb"[\\*?\[]| $", rb"\\\g<0>", os.fsencode(f"/{name}"))
    bench.report(WRITING)
    with rules.open("ab") as file:
        file.write(gap + rule + newline)
    return Text(f"Added {shown(name)} to .gitignore.", f"已将 {shown(name)} 加入 .gitignore。")


async def _find(bench: Bench, path: str) -> tuple[str, Reason]:
    for name, reason in (await read_proposal(bench)).left_out.items():
        if shown(name).rstrip("/") == shown(path).rstrip("/"):
            return name, reason
    raise BadInputError(f"The review does not leave out {shown(path)}.", f"审阅并未排除 {shown(path)}。")
