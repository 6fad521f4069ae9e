"""Git trees as values: compared, patched and merged."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.git import nul_separated
from dsh_atelier.base.tasks import together
from dsh_atelier.worktrees.review.bench import Bench, Checkout

ABSENT = "000000"
LINK = "120000"
SUBMODULE = "160000"
FIND_RENAMES = ("-M", "-l1000")


class Entry(NamedTuple):
    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")

    @property
    def is_blob(self) -> bool:
        return self.mode not in (ABSENT, SUBMODULE)


class Edit(NamedTuple):
    old: Entry
    new: Entry

    @property
    def is_submodule(self) -> bool:
        return SUBMODULE in (self.old.mode, self.new.mode)


async def read_index(bench: Bench, checkout: Checkout) -> str:
    with bench.scratch_index(checkout) as index:
        outcome = await bench.run("write-tree", at=checkout, index=index)
    if not outcome.ok and b"unmerged" in outcome.errors:
        raise AtelierError(
            f"{checkout.top} has unresolved conflicts. Resolve them first.",
            f"{checkout.top} 有未解决的冲突，请先解决。",
        )
    return outcome.checked().text


async def compare(bench: Bench, old: str, new: str) -> dict[str, Edit]:
    options = ("-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=none")
    fields = (await bench.git("diff-tree", *options, old, new, "--")).fields
    return {name: edit_of(header) for header, name in zip(fields[::2], fields[1::2], strict=True)}


async def pair_up(bench: Bench, old: str, new: str, *filters: str) -> dict[str, tuple[str, Edit]]:
    """Like `compare`, but a renamed file is one edit. Each comes with the file's earlier name."""
    options = ("-r", "-z", "--raw", *FIND_RENAMES, "--no-abbrev", "--ignore-submodules=none", *filters)
    fields = iter((await bench.git("diff-tree", *options, old, new, "--")).fields)
    pairs = {}
    for header in fields:
        source = next(fields)
        is_renamed = header.rpartition(" ")[2].startswith("R")
        pairs[next(fields) if is_renamed else source] = source, edit_of(header)
    return pairs


async def count_changes(bench: Bench, old: str, new: str) -> int:
    return len(await pair_up(bench, old, new))


def edit_of(header: str) -> Edit:
    old_mode, new_mode, old_oid, new_oid, _ = header[1:].split(" ")
    return Edit(Entry(old_mode, old_oid), Entry(new_mode, new_oid))


async def read_blobs(bench: Bench, oids: Iterable[str], *, public: bool = False) -> dict[str, bytes]:
    """The raw content of those that exist."""
    wanted = list(dict.fromkeys(oids))
    asked = "".join(f"{oid}\n" for oid in wanted).encode()
    output, place = (await bench.git("cat-file", "--batch", stdin=asked, public=public)).output, 0
    contents = {}
    for oid in wanted:
        body = output.index(b"\n", place) + 1
        length, place = output[place:body].split()[-1], body
        if length.isdigit():
            contents[oid] = output[body : body + int(length)]
            place += int(length) + 1
    return contents


async def ignored_by(bench: Bench, tree: str, names: Iterable[str]) -> list[str]:
    """Which of these names the rules in a tree ignore. A name that ends in a slash is a folder's."""
    with bench.scratch_index() as index:
        rules = Checkout(index.with_name("rules"), bench.own.git_dir)
        rules.top.mkdir()
        await bench.git("read-tree", tree, index=index)
        listing = await bench.git("ls-files", "-z", "--", "*.gitignore", at=rules, index=index)
        await bench.git("checkout-index", "-z", "--stdin", at=rules, index=index, stdin=listing.output)
        # With `./`, a name that starts with a colon is no pathspec magic.
        asked = nul_separated(f"./{name}" for name in names)
        ignored = await bench.run("check-ignore", "--no-index", "-z", "--stdin", at=rules, stdin=asked)
    return [name.removeprefix("./") for name in ignored.fields]


def index_info(entries: dict[str, Entry]) -> bytes:
    """For `update-index --index-info`. Removals first, since a file may take a folder's place."""
    ordered = sorted(entries.items(), key=lambda item: item[1].mode != ABSENT)
    return nul_separated(f"{mode} {oid}\t{name}" for name, (mode, oid) in ordered)


async def patched(bench: Bench, tree: str, entries: dict[str, Entry]) -> str:
    if not entries:
        return f"{tree}^{{tree}}"
    with bench.scratch_index() as index:
        await bench.git("read-tree", tree, index=index)
        await bench.git("update-index", "-z", "--index-info", index=index, stdin=index_info(entries))
        return (await bench.git("write-tree", index=index)).text


@dataclass(frozen=True)
class Merged:
    tree: str
    """With conflict markers, if there are conflicts."""
    conflicts: list[str]


class Histories(NamedTuple):
    """The commits that the three trees of a merge stem from."""

    base: str
    ours: str
    theirs: str


async def merge_trees(
    bench: Bench, base: str, ours: str, theirs: str, histories: Histories | None = None
) -> Merged:
    """With `histories`, any other merge base that the two sides have counts as well."""
    parents = [[commit] for commit in histories] if histories else [[], [], []]
    root = await bench.stand_in(f"{base}^{{tree}}", *parents[0])
    sides = await together(
        bench.stand_in(f"{ours}^{{tree}}", root, *parents[1]),
        bench.stand_in(f"{theirs}^{{tree}}", root, *parents[2]),
    )
    outcome = await bench.run("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", *sides)
    if not outcome.fields:
        if b"usage:" in outcome.errors or b"--write-tree" in outcome.errors:
            raise AtelierError("This needs git 2.38 or later.", "此操作需要 git 2.38 或更高版本。")
        outcome.checked()
    tree, *conflicts = outcome.fields
    # A conflict between renamed folders names no file.
    return Merged(tree, conflicts or ([] if outcome.ok else ["."]))
