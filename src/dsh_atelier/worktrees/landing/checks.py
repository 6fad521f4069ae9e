"""What must hold before any of a space's work goes anywhere, and what is said of the rest."""

import re

from dsh_atelier.base.git import nul_separated
from dsh_atelier.base.tasks import together
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.landing.conflicts import ConflictError
from dsh_atelier.worktrees.repository import check_at_rest
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.names import naming
from dsh_atelier.worktrees.review.proposal import Proposal, read_proposal
from dsh_atelier.worktrees.review.trees import pair_up, read_blobs, read_index

_MARKED = Text("Conflict markers remain in", "以下文件中仍有冲突标记")


async def read_finished_proposal(bench: Bench) -> Proposal:
    """Refuse a space that is in the middle of a merge, or that has unresolved conflicts."""
    own = bench.own
    check_at_rest(own.top, own.git_dir)
    proposal, _ = await together(read_proposal(bench), read_index(bench, own))
    return proposal


async def check_no_markers(bench: Bench, old: str, new: str) -> None:
    """Refuse files that gain conflict markers. Like git, we honour the attribute `conflict-marker-size`."""
    found = await pair_up(bench, old, new, "--pickaxe-regex", "-S^(<{7,}|>{7,}) ")
    if not found:
        return
    asked = ("check-attr", "-z", "--stdin", "conflict-marker-size")
    sizes = (await bench.git(*asked, at=bench.own, stdin=nul_separated(found))).fields[2::3]
    contents = await read_blobs(bench, (side.oid for _, edit in found.values() for side in edit))
    marked = []
    for (name, (_, edit)), size in zip(found.items(), sizes, strict=True):
        length = int(size) if size.isdecimal() else 7
        marker = re.compile(rb"^(?:<{%d}|>{%d}) " % (length, length), re.MULTILINE)
        before, after = (contents.get(side.oid, b"") for side in edit)
        if b"\0" not in after and len(marker.findall(after)) > len(marker.findall(before)):
            marked.append(name)
    if marked:
        raise ConflictError(_MARKED, marked)


def left_behind(proposal: Proposal, *others: str) -> list[Text]:
    outdated = [name for name, reason in proposal.left_out.items() if reason == "outdated"]
    return [
        *naming(
            [*others, *proposal.left_behind], "Left in the task space: {}.", "以下内容留在任务空间中：{}。"
        ),
        *naming(outdated, "The submodule {} is not moved back.", "子模块 {} 没有被回退。"),
    ]
