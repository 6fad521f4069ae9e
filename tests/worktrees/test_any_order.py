"""The user's own git, several tasks and every action in a seeded order, judged by plain git.

Every line that is written is unique, so a set of lines says whose work is where.
"""

import itertools
import os
import random
import subprocess
from collections import Counter
from dataclasses import dataclass, field

import pytest

from dsh_atelier.base.errors import AtelierError
from rig.repos import collect_garbage, commit, files_of, git, put, snapshot

FILES = ("one.txt", "two.txt")
NEW_FILES = ("new.txt", "folder/newer.txt")
STEPS = 45


def lines_on_disk(top):
    return {line for content, _ in files_of(top).values() for line in content.decode().splitlines()}


def lines_in(repo, tree):
    return set(git(repo, "grep", "-h", "", tree, check=False).splitlines())


def tree_on_disk(top):
    """What `git add -A` would stage."""
    environment = os.environ | {"GIT_INDEX_FILE": str(top.with_name(f"{top.name}.index"))}
    for command in (["read-tree", "HEAD"], ["add", "-A"], ["write-tree"]):
        tree = subprocess.check_output(["git", "-C", top, *command], env=environment, encoding="utf-8")
    return tree.strip()


def plain_merge(repo, base, ours, theirs):
    """The merged tree, or None after a conflict."""
    root = git(repo, "commit-tree", "-m", "Base", f"{base}^{{tree}}")
    sides = [
        git(repo, "commit-tree", "-m", "Side", "-p", root, f"{side}^{{tree}}") for side in (ours, theirs)
    ]
    tree, *conflicts = git(repo, "merge-tree", "--write-tree", *sides, check=False).splitlines()
    return None if conflicts else tree


@dataclass
class Past:
    """What has crossed between a task and the main checkout."""

    added: set = field(default_factory=set)
    removed: set = field(default_factory=set)
    carried: set = field(default_factory=set)
    seen_in_task: set = field(default_factory=set)
    merged_into: set = field(default_factory=set)
    has_crossed: bool = False

    def cross(self, base, lines):
        self.added |= lines - base
        self.removed |= base - lines
        self.has_crossed = True


class Day:
    def __init__(self, seed, repo, new_task):
        self.random, self.repo, self.new_task = random.Random(seed), repo, new_task
        self.numbers, self.tasks, self.seen, self.log = itertools.count(), [], Counter(), []
        commit(repo, {name: "".join(f"{name} {number}\n" for number in range(12)) for name in FILES})
        git(repo, "branch", "side")
        for _ in range(2):
            self.start()

    def state(self):
        return [git(self.repo, "for-each-ref"), *(snapshot(top) for top in self.checkouts())]

    def checkouts(self):
        return [self.repo, *(task.path for task in self.tasks)]

    def attempt(self, name, action):
        """The summary, or None after a refusal, which must have changed nothing."""
        before = self.state()
        try:
            summary = action()
        except AtelierError as error:
            self.log.append(f"{name} refused: {error}")
            assert not str(error).startswith("git:")
            assert self.state() == before
            self.seen["refusal"] += 1
            return None
        self.log.append(f"{name}: {summary}")
        self.seen[name] += 1
        return summary

    # What people and agents do with plain git.

    def edit(self, top):
        name, how = self.random.choice([*FILES, *FILES, *NEW_FILES]), self.random.random()
        lines = (top / name).read_text().splitlines(keepends=True) if (top / name).exists() else []
        place = self.random.randrange(len(lines) + 1)
        new = f"{'user' if top == self.repo else 'task'} {next(self.numbers)}\n"
        if how > 0.95:
            (top / name).unlink(missing_ok=True)
        else:
            lines[place : place + (how > 0.3)] = [new] if how < 0.85 or len(lines) < 2 else []
            put(top, {name: "".join(lines)})
        self.log.append(f"edit {top.name}/{name}: {lines}")

    def use_git(self, top):
        commands = [
            ["add", "-A"],
            ["add", "-A", ";", "commit", "-qm", "By hand"],
            ["commit", "-qam", "By hand"],
            ["checkout", "-q", "HEAD", "--", self.random.choice(FILES)],
            ["reset", "-q", "--hard", ";", "clean", "-fdq"],
            *([["switch", "-q", self.random.choice(["main", "main", "side"])]] if top == self.repo else []),
        ]
        words = self.random.choice(commands)
        self.log.append(f"git in {top.name}: {words}")
        for is_separator, command in itertools.groupby(words, lambda word: word == ";"):
            if not is_separator:
                git(top, *command, check=False)

    # What they ask of us.

    def start(self):
        carry = self.random.random() < 0.6
        branch = self.random.choice([None, f"task-{next(self.numbers)}"])
        task = self.new_task(self.repo, carry=carry, new_branch=branch)
        task.past = Past()
        if carry:
            task.past.cross(lines_in(self.repo, "HEAD"), lines_on_disk(self.repo))
            task.past.carried = set(task.past.added)
        self.tasks.append(task)
        self.log.append(f"start {task.path.name}, carry={carry}")
        self.edit(task.path)

    def review(self, task, into=None):
        review, tree = task.review(into), tree_on_disk(task.path)
        assert review.tree == tree
        changed = git(self.repo, "diff", "--name-only", "-M", review.base, tree).splitlines()
        assert sorted(change.path for change in review.files) == changed
        return review

    def check_arrival(self, task, review, before, after):
        """`before` and `after` are the target's lines. Returns those that it lost beyond the review."""
        base, work = lines_in(self.repo, review.base), lines_on_disk(task.path)
        assert work - base <= after
        assert not (base - work) & after
        # Only what has crossed before can be taken back.
        assert after - before <= (work - base) | (task.past.removed & work)
        lost = before - after - (base - work)
        assert lost <= task.past.added
        return lost

    def apply(self, task):
        review, before, past = self.review(task), tree_on_disk(self.repo), task.past
        index, branch = git(self.repo, "ls-files", "--stage"), git(self.repo, "branch", "--show-current")
        # A branch other than the base that has merged a part of the task needs less than the review shows.
        needs_all = branch not in past.merged_into - {review.target}
        plain = plain_merge(self.repo, review.base, before, review.tree)
        summary = self.attempt("apply", lambda: task.apply(review.version))
        if needs_all and not past.has_crossed:
            assert (summary and tree_on_disk(self.repo)) == plain
        if not summary:
            return False
        assert git(self.repo, "ls-files", "--stage") == index
        if needs_all:
            lost = self.check_arrival(task, review, lines_in(self.repo, before), lines_on_disk(self.repo))
            assert not lost & past.carried or "replaces lines of yours" in summary
        past.cross(lines_in(self.repo, review.base), lines_on_disk(task.path))
        return "Applied" in summary

    def merge(self, task):
        into, squash = self.random.choice(["main", "main", "side"]), self.random.random() < 0.4
        review, tip = self.review(task, into), git(self.repo, "rev-parse", into)
        uncommitted = lines_on_disk(self.repo) - lines_in(self.repo, "HEAD")
        plain = plain_merge(self.repo, review.base, tip, review.tree)
        summary = self.attempt("merge", lambda: task.merge(into, squash=squash, reviewed=review.version))
        if not summary:
            return False
        task.past.merged_into.add(into)
        if not task.past.has_crossed:
            assert git(self.repo, "rev-parse", f"{into}^{{tree}}") == plain
        before, after = lines_in(self.repo, tip), lines_in(self.repo, into)
        self.check_arrival(task, review, before, after)
        lost = uncommitted - lines_on_disk(self.repo)
        assert lost <= task.past.added - lines_on_disk(task.path)
        if git(self.repo, "branch", "--show-current") == into:
            assert after - before <= lines_on_disk(self.repo) & lines_in(
                self.repo, git(self.repo, "write-tree")
            )
        if not (squash or task.spaces.named(task.id).squashes):
            landed = git(self.repo, "rev-list", "--no-merges", f"{tip}..{into}").split()
            assert set(landed) <= {git(task.path, "rev-parse", "HEAD"), *(one.id for one in review.commits)}
        return "already has" not in summary and not review.uncommitted

    def update(self, task):
        review, before = self.review(task), lines_on_disk(task.path)
        summary = self.attempt("update", task.update)
        if summary and "Updated" in summary:
            base, after = lines_in(self.repo, review.base), lines_on_disk(task.path)
            tip = lines_in(self.repo, review.target)
            assert before - base <= after <= before | tip
            assert tip - base - after <= task.past.added
            return True
        return False

    def commit(self, task):
        tree = tree_on_disk(task.path)
        if summary := self.attempt("commit", task.commit):
            assert git(task.path, "rev-parse", "HEAD^{tree}") == tree
        return summary

    def resolve(self, task):
        before, users = lines_on_disk(task.path), files_of(self.repo)
        if not self.attempt("resolve", task.resolve):
            return
        assert files_of(self.repo) == users
        assert before <= lines_on_disk(task.path)
        task.past.cross(lines_in(self.repo, task.review().base), lines_on_disk(self.repo))
        for name, (content, _) in files_of(task.path).items():
            in_block, kept = False, []
            for line in content.decode().splitlines():
                in_block = line.startswith("<<<<<<<") or (in_block and not line.startswith("======="))
                if not line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
                    assert in_block or line in before
                    kept.append(f"{line}\n")
            put(task.path, {name: "".join(dict.fromkeys(kept))})

    def undo(self, task):
        """An undo of some earlier action takes away no line that came later."""
        before = lines_on_disk(self.repo)
        if self.attempt("undo", task.undo):
            assert before - lines_on_disk(self.repo) <= task.past.seen_in_task

    def rewind(self, task):
        number, files = task.checkpoint(), files_of(task.path)
        self.edit(task.path)
        collect_garbage(self.repo)
        task.rewind(number)
        assert files_of(task.path) == files

    def put_away_and_back(self, task):
        before = snapshot(task.path)
        task.remove()
        collect_garbage(self.repo)
        task.restore()
        assert snapshot(task.path) | {"worktrees": ""} == before | {"worktrees": ""}

    def land_unreviewed(self, task):
        version, files = task.review().version, files_of(task.path)
        self.edit(task.path)
        if files_of(task.path) != files:
            action = self.random.choice([task.apply, task.merge, task.commit])
            assert self.attempt("stale", lambda: action(reviewed=version)) is None

    def step(self):
        task, chance = self.random.choice(self.tasks), self.random.random()
        task.past.seen_in_task |= lines_on_disk(task.path)
        self.log.append(f"-- {task.path.name}")
        if chance < 0.32:
            self.edit(self.random.choice([self.repo, task.path, task.path]))
        elif chance < 0.52:
            self.use_git(self.random.choice([self.repo, self.repo, task.path]))
        elif chance < 0.56:
            collect_garbage(self.repo)
        elif chance < 0.59 and len(self.tasks) < 4:
            self.start()
        elif chance < 0.88:
            before = self.state()[1:]
            action = self.random.choice(
                [self.apply, self.apply, self.merge, self.merge, self.update, self.commit]
            )
            if action(task) and self.random.random() < 0.25:
                self.log.append(task.undo())
                assert self.state()[1:] == before
        else:
            others = [
                self.resolve,
                self.resolve,
                self.undo,
                self.rewind,
                self.put_away_and_back,
                self.land_unreviewed,
            ]
            self.random.choice(others)(task)


@pytest.mark.parametrize("seed", range(6))
def test_nothing_is_lost_and_what_lands_was_reviewed(seed, repo, new_task):
    day = Day(seed, repo, new_task)
    try:
        for _ in range(STEPS):
            day.step()
    finally:
        print(*day.log, sep="\n")
    git(repo, "fsck", "--full")
    assert day.seen["apply"] + day.seen["merge"] + day.seen["refusal"] > 2
