"""One exchange of refs between the repository and a sandbox, decided three-way for each ref.

What the user moved goes to the sandbox. What the agent moved:

its own branch, or a new one    is published, by compare-and-swap
any other branch                is put back, and its commits get a new branch
a remote-tracking ref           is published if it is new or a fast-forward
anything else                   stays private
"""

import os
from dataclasses import dataclass, field
from pathlib import Path

from dsh_atelier.base.git import GitError
from dsh_atelier.base.names import first_free
from dsh_atelier.base.tasks import together
from dsh_atelier.worktrees.branches import clashing_branch
from dsh_atelier.worktrees.private_git.folder import PrivateFolder
from dsh_atelier.worktrees.private_git.keeper import KEEPERS, STASH, keep_unshared
from dsh_atelier.worktrees.private_git.notes import add_note
from dsh_atelier.worktrees.private_git.objects import complete, has_new_commits, kinds_of
from dsh_atelier.worktrees.private_git.record import Record, Refs, save_record
from dsh_atelier.worktrees.private_git.refs import RefStore, Update, current_branch, is_object
from dsh_atelier.worktrees.repository import HEADS, REMOTES, branches_in_use
from dsh_atelier.worktrees.spaces import Space

_TAGS = "refs/tags/"
# A file name has at most 255 bytes, and git adds `.lock`.
_LONGEST_NAME = 240


def shown_in_sandbox(refs: Refs) -> Refs:
    hidden = (KEEPERS, "refs/bisect/", "refs/rewritten/", "refs/worktree/")
    return {ref: value for ref, value in refs.items() if ref != STASH and not ref.startswith(hidden)}


@dataclass
class Exchange:
    space: Space
    git_dir: Path | None
    folder: PrivateFolder
    record: Record
    real: Refs = field(default_factory=dict)
    private: Refs = field(default_factory=dict)
    head: str | None = None
    _to_import: list[str] = field(default_factory=list)
    _to_publish: list[str] = field(default_factory=list)
    _refused: dict[str, str] = field(default_factory=dict)
    _remotes: tuple[str, ...] | None = None
    _in_use: set[str] | None = None

    def __post_init__(self) -> None:
        self._repository = RefStore(self.space.common_dir)
        self._sandbox = RefStore.private(self.folder)

    async def run(self) -> dict[str, str]:
        """Returns the reason for each ref that could not be brought into step."""
        record = self.record
        real, private = await together(self._repository.read(), self._sandbox.read())
        self.real, self.private = shown_in_sandbox(real.refs), private.refs
        if self.git_dir:
            self.head = await current_branch(self.git_dir)
        elif self.space.last_head.branch:
            self.head = HEADS + self.space.last_head.branch
        self._settle_journal()
        self._give_up_branches()
        if self.git_dir and self.head and self.private.get(self.head) == record.seen.get(self.head):
            await self._follow_head(self.head, RefStore(self.git_dir))

        names = (self.real.keys() | self.private.keys()) - real.unreadable - private.unreadable
        different = sorted(ref for ref in names if self.real.get(ref) != self.private.get(ref))
        await self._sort(different)
        for ref, reason in self._refused.items():
            await self._refuse(ref, reason)
        failed = await self._carry_out()

        unsettled = failed.keys() | real.unreadable | private.unreadable
        seen = {ref: value for ref, value in record.seen.items() if ref in unsettled}
        record.seen = seen | {ref: value for ref, value in self.real.items() if ref not in unsettled}
        record.own = {ref: made for ref, made in record.own.items() if ref in record.seen}
        record.publishing, record.head = {}, self.head
        self._note_unshared(real.unreadable | private.unreadable)
        try:
            await keep_unshared(self.space, record, self._repository, self._sandbox, real.refs)
        except GitError as error:
            failed[KEEPERS] = str(error)
        return failed

    def _settle_journal(self) -> None:
        for ref, value in self.record.publishing.items():
            if self.real.get(ref) == value:
                self._count_as_published(ref, value)

    def _count_as_published(self, ref: str, value: str | None) -> None:
        if ref.startswith(HEADS) and ref not in self.record.seen:
            self.record.own[ref] = True
        _put(self.record.seen, ref, value)

    def _give_up_branches(self) -> None:
        """A branch that somebody has worked on elsewhere is theirs from then on."""
        for ref in [*self.record.own]:
            if ref not in (self.head, self.record.head) and self._user_moved(ref):
                del self.record.own[ref]

    async def _follow_head(self, head: str, worktree: RefStore) -> None:
        """For a branch that the agent has not moved. Leaves it if HEAD would no longer match the files."""
        tip, has_moved = self.private.get(head), self._user_moved(head)
        if tip and is_object(tip) and head != self.record.head:
            checked_out = ("rev-list", "--walk-reflogs", "-1", "HEAD", "--")
            if has_moved and (await worktree.run(*checked_out)).text == tip:
                await self._detach(worktree, head, tip, "the user has changed it meanwhile")
            elif not has_moved and head not in self.record.own and await self._is_in_use(head):
                await self._detach(worktree, head, tip, "another worktree is using it")
        # Only the user's terminal and our own actions make or move this worktree's branch from outside.
        if self.head and has_moved and head in self.real:
            self.record.own.setdefault(head, False)

    async def _detach(self, worktree: RefStore, branch: str, tip: str, reason: str) -> None:
        (await worktree.run("update-ref", "--no-deref", "HEAD", tip)).checked()
        self.head = None
        self._tell(f"This worktree has left {_short(branch)}, because {reason}. HEAD is detached at {tip}.")

    async def _sort(self, different: list[str]) -> None:
        """Decide for each ref which way it goes, if any."""
        moved = [ref for ref in different if self.private.get(ref) != self.record.seen.get(ref)]
        self._to_import = sorted({*different} - {*moved})
        tips = {ref: tip for ref in moved if (tip := self.private.get(ref)) and is_object(tip)}
        undecided = [tip for ref, tip in tips.items() if ref.startswith(HEADS) or self._is_news(ref)]
        missing = {*undecided} - (await kinds_of(self._sandbox, undecided)).keys()
        # Deletions go first, because one may free the name of a folder.
        for ref in sorted(moved, key=lambda ref: ref in self.private):
            if tips.get(ref) in missing:
                self._to_import.append(ref)
                self._tell(f"{ref} was put back, because its commit {tips[ref]} is no longer there.")
            elif ref.startswith(HEADS):
                if reason := await self._objection(ref):
                    self._refused[ref] = reason
                else:
                    self._to_publish.append(ref)
            elif ref in tips and self._is_news(ref) and await self._was_fetched(ref, tips[ref]):
                self._to_publish.append(ref)
            elif self._user_moved(ref) and (ref.startswith(REMOTES) or ref not in self.private):
                self._to_import.append(ref)

    def _user_moved(self, ref: str) -> bool:
        return self.real.get(ref) != self.record.seen.get(ref)

    def _is_news(self, ref: str) -> bool:
        return self._user_moved(ref) or self.record.unshared.get(ref, "") != self.private.get(ref)

    async def _objection(self, ref: str) -> str | None:
        """Why the agent's change to a branch may not reach the repository."""
        old, new = self.real.get(ref), self.private.get(ref)
        if self._user_moved(ref):
            return "the user has changed it meanwhile"
        if not all(is_object(value) for value in (old, new) if value):
            return "symbolic refs are not published"
        if old is None:
            rival = clashing_branch(ref, self._branches_to_be())
            if rival:
                return f"the repository has a branch {_short(rival)}"
        elif ref not in self.record.own or (new is None and not self.record.own[ref]):
            return "it is the user's branch"
        if new is None and ref == self.head:
            return "this worktree is on it"
        return "another worktree is using it" if await self._is_in_use(ref) else None

    def _branches_to_be(self) -> list[str]:
        leaving = {ref for ref in self._to_publish if ref not in self.private}
        return [ref for ref in self.real if ref.startswith(HEADS) and ref not in leaving]

    async def _is_in_use(self, ref: str) -> bool:
        if self._in_use is None:
            self._in_use = await branches_in_use(self.space.common_dir, apart_from=self.git_dir)
        return _short(ref) in self._in_use

    async def _was_fetched(self, ref: str, tip: str) -> bool:
        """Whether it tracks a remote that the repository has, and is new or has moved forward."""
        if not ref.startswith(REMOTES):
            return False
        if self._remotes is None:
            names = (await self._repository.run("remote")).checked().text.split("\n")
            self._remotes = tuple(f"{REMOTES}{name}/" for name in names)
        old = self.real.get(ref)
        if not ref.startswith(self._remotes):
            return False
        if old is None:
            return ref not in self.record.seen
        return is_object(old) and (await self._repository.run("merge-base", "--is-ancestor", old, tip)).ok

    async def _refuse(self, ref: str, reason: str) -> None:
        """Have a branch put back, once its commits and this worktree's HEAD no longer depend on it."""
        tip = self.private.get(ref)
        note = f"Your change to the branch {_short(ref)} was undone, because {reason}."
        if tip and is_object(tip):
            safe = [self.private[other] for other in self._to_publish if other in self.private]
            if ref == self.head or await has_new_commits(self._repository, tip, safe):
                rescue = await self._branch_off(ref, tip)
                note += f" Your commits are on the new branch {_short(rescue)}."
                if ref == self.head and self.git_dir:
                    (await RefStore(self.git_dir).run("symbolic-ref", "HEAD", rescue)).checked()
                    self.head = rescue
                    note += " This worktree is on that branch now, and its files are as you left them."
        self._to_import.append(ref)
        self._tell(f"{note} Tell the user, and do not try to get around this.")

    async def _branch_off(self, ref: str, tip: str) -> str:
        """Made in the sandbox, so that it is published like any new branch, also after a kill."""
        others = [name for name in {*self.real, *self.private} if name.startswith(HEADS)]
        name = f"{ref}-{self.space.id}"
        if len(os.fsencode(name)) > _LONGEST_NAME or any(name.startswith(f"{other}/") for other in others):
            name = f"{HEADS}task-{self.space.id}"
        if name in self._to_publish and self.private.get(name) == tip:
            return name
        name = first_free(name, lambda candidate: clashing_branch(candidate, others))
        if failed := await self._sandbox.apply([Update(name, None, tip)], f"dsh-atelier: from {_short(ref)}"):
            raise GitError(failed[name])
        self.private[name] = tip
        self._to_publish.append(name)
        return name

    async def _carry_out(self) -> dict[str, str]:
        record = self.record
        tips = {ref: self.private[ref] for ref in self._to_publish if ref in self.private}
        whole = await complete(self._repository, sorted({*tips.values()}))
        failed = {ref: "objects in its history are missing" for ref in tips if tips[ref] not in whole}
        outgoing = [
            Update(ref, self.real.get(ref), tips.get(ref)) for ref in self._to_publish if ref not in failed
        ]
        incoming = [Update(ref, self.private.get(ref), self.real.get(ref)) for ref in self._to_import]
        record.publishing = {update.ref: update.new for update in outgoing}
        if outgoing or incoming:
            save_record(self.folder, record)

        failed |= await self._repository.apply(outgoing, f"dsh-atelier: from {self.space.path.name}")
        for update in outgoing:
            if update.ref not in failed:
                self._count_as_published(update.ref, update.new)
                _put(self.real, update.ref, update.new)
        failed |= await self._sandbox.apply(incoming, "dsh-atelier: from the repository")
        for update in incoming:
            if update.ref not in failed:
                _put(self.private, update.ref, update.new)
        return failed

    def _note_unshared(self, unreadable: set[str]) -> None:
        seen, unshared = self.record.seen, {}
        for ref in sorted((seen.keys() | self.private.keys()) - unreadable):
            if (value := self.private.get(ref)) == seen.get(ref):
                continue
            unshared[ref] = value
            if ref.startswith(_TAGS) and ref in seen and self.record.unshared.get(ref, "") != value:
                self._tell(f"Your change to {ref} holds only in this sandbox. The user's tag is as it was.")
        self.record.unshared = unshared

    def _tell(self, note: str) -> None:
        add_note(self.folder, note)


def _put(refs: Refs, ref: str, value: str | None) -> None:
    if value is None:
        refs.pop(ref, None)
    else:
        refs[ref] = value


def _short(ref: str) -> str:
    return ref.removeprefix(HEADS)
