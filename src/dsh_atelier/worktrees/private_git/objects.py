"""What must be known of an object before a ref of the repository may name it."""

from collections.abc import Iterable

from dsh_atelier.worktrees.private_git.refs import RefStore

_PUBLISHED = ("--ignore-missing", "--single-worktree", "--not")


async def kinds_of(private: RefStore, oids: Iterable[str]) -> dict[str, str]:
    """Of those that exist. Asked of the repository itself, a partial clone would fetch the others."""
    if not (asked := _lines(oids)):
        return {}
    listing = (await private.run("cat-file", "--batch-check", stdin=asked)).checked()
    answers = (line.split() for line in listing.text.split("\n"))
    return {oid: kind for oid, kind, *_ in answers if kind != "missing"}


async def complete(repository: RefStore, oids: list[str]) -> set[str]:
    """Those whose whole history is there. A ref to any other would break the user's `git gc`."""
    if not oids:
        return set()
    walk = ("rev-list", "--objects", "--quiet", "--missing=allow-promisor", "--stdin", *_PUBLISHED, "--all")
    if (await repository.run(*walk, stdin=_lines(oids))).ok:
        return set(oids)
    if len(oids) == 1:
        return set()
    half = len(oids) // 2
    return await complete(repository, oids[:half]) | await complete(repository, oids[half:])


async def has_new_commits(repository: RefStore, tip: str, known: Iterable[str]) -> bool:
    """Whether it has any that neither `known` nor a branch of the repository holds."""
    walk = ("rev-list", "-1", "--stdin", *_PUBLISHED, "--branches", "--remotes")
    outcome = await repository.run(*walk, stdin=_lines([tip, *(f"^{oid}" for oid in known)]))
    return bool(outcome.output) or not outcome.ok


def _lines(words: Iterable[str]) -> bytes:
    return "".join(f"{word}\n" for word in words).encode()
