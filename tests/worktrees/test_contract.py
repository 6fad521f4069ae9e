"""Every change that the review shows arrives or is named, and nothing else arrives."""

import pytest

from rig import cli
from rig.landing import has, lines, refusal, refused, sign_with
from rig.repos import clone, commit, git, numbered, put

LANDINGS = pytest.mark.parametrize("land", ["apply", "merge"])
MARKED = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> main\n"


@pytest.fixture
def repo(repo):
    commit(repo, {"lines.txt": numbered(), ".gitignore": "node_modules/\nbuild/\n"})
    return repo


def subjects(repo, commits="main"):
    return git(repo, "log", "--topo-order", "--format=%s", commits).split("\n")


@pytest.mark.parametrize("crossing", ["apply", "carry"])
@pytest.mark.parametrize("land", ["apply", "merge", "squash", "update"])
def test_a_line_that_somebody_else_changed_after_a_discard_is_a_conflict(repo, new_task, crossing, land):
    work = {"lines.txt": numbered(line10="task"), "test.txt": "the task's\n"}
    put(repo, work if crossing == "carry" else {})
    task = new_task(repo, carry=crossing == "carry")
    commit(task.path, work)
    task.apply()
    git(repo, "stash", "-u")
    commit(repo, {"lines.txt": numbered(line10="colleague"), "test.txt": "the colleague's\n"})
    action = (lambda: task.merge(squash=True)) if land == "squash" else getattr(task, land)
    assert refused(action, repo, task) == ["lines.txt", "test.txt"]


def test_a_branch_that_never_had_applied_work_conflicts_with_it(repo, new_task):
    git(repo, "switch", "-qc", "release")
    commit(repo, {"lines.txt": numbered(line10="release")})
    git(repo, "switch", "-q", "main")
    task = new_task(repo)
    lines(task.path, line10="task")
    task.apply()
    assert refused(lambda: task.merge("release"), repo, task) == ["lines.txt"]


def test_a_line_that_the_task_deletes_and_the_user_rewrites_is_a_conflict(repo, new_task):
    task = new_task(repo)
    put(task.path, {"lines.txt": numbered().replace("\n10\n", "\n")})
    task.apply()
    lines(repo, line10="user")
    assert refused(task.apply, repo, task) == ["lines.txt"]


def test_lines_that_the_user_adds_beside_applied_work_are_no_conflict(repo, new_task):
    task = new_task(repo)
    put(task.path, {"new.txt": numbered()})
    task.apply()
    put(repo, {"new.txt": numbered() + "user\n"})
    put(task.path, {"new.txt": numbered(line3="task")})
    task.apply()
    assert (repo / "new.txt").read_text() == numbered(line3="task") + "user\n"


@LANDINGS
@pytest.mark.parametrize("task_has", [{"line6": "task"}, {"line5": "mine"}])
def test_a_carried_line_is_not_lost_when_the_task_keeps_only_its_neighbour(repo, new_task, land, task_has):
    lines(repo, line5="mine", line6="mine too")
    task = new_task(repo, carry=True)
    lines(task.path, **task_has)
    assert refused(getattr(task, land), repo, task) == ["lines.txt"]


def test_the_task_edits_its_own_lines_freely_in_a_carried_file_and_is_named_for_the_users(repo, new_task):
    put(repo, {"draft.txt": "mine\n"})
    task = new_task(repo, carry=True)
    for text in ("mine\none\ntwo\n", "mine\ntwo\n"):
        put(task.path, {"draft.txt": text})
        assert "of yours" not in task.apply()
    put(task.path, {"draft.txt": "better\ntwo\n"})
    assert "replaces lines of yours in draft.txt" in task.apply()


@LANDINGS
def test_applied_work_that_the_user_committed_is_not_taken_back(repo, new_task, land):
    task = new_task(repo)
    lines(task.path, line2="task")
    task.apply()
    git(repo, "commit", "-qam", "Keep it")
    lines(task.path, line20="task")
    getattr(task, land)()
    assert has(repo, line2="task", line20="task")


@LANDINGS
def test_a_deleted_file_is_named_when_it_returns_and_a_dropped_one_when_it_goes(repo, new_task, land):
    task = new_task(repo)
    put(task.path, {"unwanted.txt": "x", "debug.txt": "y"})
    task.apply()
    (repo / "unwanted.txt").unlink()
    (task.path / "debug.txt").unlink()
    assert "takes it back: debug.txt" in cli.run("space", "diff", task.id).stderr
    said = getattr(task, land)()
    assert "are back in unwanted.txt" in said
    assert "had applied earlier to debug.txt" in said
    assert not (repo / "debug.txt").exists()


@pytest.mark.parametrize("land", ["apply", "merge", "update"])
def test_a_merge_driver_cannot_drop_a_change(repo, new_task, land):
    commit(repo, {".gitattributes": "lines.txt merge=ours\n"})
    git(repo, "config", "merge.ours.driver", "true")
    task = new_task(repo)
    commit(task.path, {"lines.txt": numbered(line2="task")})
    commit(repo, {"lines.txt": numbered(line20="user")})
    assert refused(getattr(task, land), repo, task) == ["lines.txt"]


@LANDINGS
@pytest.mark.parametrize("renamer", ["task", "user"])
def test_an_edit_follows_a_rename_on_the_other_side(repo, new_task, land, renamer):
    task = new_task(repo)
    one, other = (task.path, repo) if renamer == "task" else (repo, task.path)
    git(one, "mv", "lines.txt", "moved.txt")
    commit(one, {"moved.txt": numbered(line2="renamer")})
    commit(other, {"lines.txt": numbered(line20="editor")})
    getattr(task, land)()
    assert (repo / "moved.txt").read_text() == numbered(line2="renamer", line20="editor")


def test_commits_from_before_the_task_are_shown_as_inherited(repo, new_task):
    task = new_task(repo, ref="feature")
    commit(task.path, {"own.txt": "x"}, "Own")
    review = task.review()
    assert [(each.subject, each.inherited) for each in review.commits] == [
        ("Own", False),
        ("Add a feature", True),
    ]
    assert [(each.path, each.inherited) for each in review.files] == [
        ("own.txt", False),
        ("feature.txt", True),
    ]
    assert (review.ahead, review.inherited) == (2, 1)
    assert "feature.txt (inherited)" in cli.run("space", "diff", task.id, "--stat").stdout
    task.merge(reviewed=review.version)
    assert git(repo, "diff", "--name-only", "main^", "main").split() == ["feature.txt", "own.txt"]


def test_a_branch_that_lacks_the_base_takes_only_a_merge_reviewed_against_it(repo, new_task, folder):
    mine = clone(repo, folder / "mine")
    commit(repo, {"upstream.txt": "x"})
    git(mine, "fetch", "-q")
    task = new_task(mine, ref="origin/main", new_branch="task")
    put(task.path, {"own.txt": "x"})
    for reviewed in (None, task.review().version):
        assert "more would land" in refusal(lambda version=reviewed: task.merge(reviewed=version), mine)
    shown = cli.run("space", "diff", task.id, "--into", "main", "--stat")
    assert "upstream.txt (inherited)" in shown.stdout
    cli.report(*shown.stderr.partition("To land exactly this: dsh-atelier")[2].split())
    assert (mine / "upstream.txt").exists()


@pytest.mark.parametrize("action", ["apply", "merge", "commit", "push"])
@pytest.mark.parametrize("change", ["edit", "commit"])
def test_a_space_that_changed_since_the_review_lands_nothing(repo, new_task, action, change):
    task = new_task(repo, new_branch="task")
    lines(task.path, line2="seen")
    version = task.review().version
    if change == "edit":
        lines(task.path, line2="SEEN")
    else:
        git(task.path, "commit", "-q", "--allow-empty", "-m", "Unseen")
    assert "changed since this review" in refusal(
        lambda: getattr(task, action)(reviewed=version), repo, task.path
    )


@pytest.mark.parametrize("name", ["lines.txt", "renamed.txt"])
def test_only_the_conflicting_block_crosses_into_the_task(repo, new_task, name):
    task = new_task(repo)
    (task.path / "lines.txt").unlink()
    put(task.path, {name: numbered(line5="task", line15="task")})
    lines(repo, line5="user", line25="private")
    task.resolve()
    marked = (task.path / name).read_text()
    assert "user\n=======\ntask" in marked
    assert "private" not in marked
    put(task.path, {name: numbered(line5="both", line15="task")})
    if name == "lines.txt":
        task.merge()
        assert git(repo, "show", "main:lines.txt") + "\n" == numbered(line5="both", line15="task")
        assert has(repo, line5="both", line15="task", line25="private")


@pytest.mark.parametrize("action", ["apply", "merge", "push"])
def test_committed_conflict_markers_go_nowhere(repo, new_task, action):
    commit(repo, {"guide.md": f"About conflicts:\n{MARKED}"})
    task = new_task(repo, new_branch="task")
    git(task.path, "mv", "guide.md", "manual.md")
    commit(task.path, {"lines.txt": MARKED, "half.txt": ">>>>>>> main\n", "title.rst": "Example\n=======\n"})
    assert refused(getattr(task, action), repo, task) == ["half.txt", "lines.txt"]


def test_a_file_about_conflicts_lands_with_gits_own_attribute(repo, new_task):
    task = new_task(repo)
    put(task.path, {"guide.md": MARKED, ".gitattributes": "guide.md conflict-marker-size=32\n"})
    task.merge()
    assert (repo / "guide.md").read_text() == MARKED


@pytest.mark.parametrize("squash", [False, True])
@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("moved_on", [False, True])
def test_a_typed_message_is_used_exactly_once(repo, new_task, squash, committed, moved_on):
    task = new_task(repo, new_branch="task")
    put(task.path, {"new.txt": "x"})
    if committed:
        task.commit()
    if moved_on:
        commit(repo, {"other.txt": "x"})
    task.merge(message="Typed", squash=squash)
    assert subjects(repo, "--branches").count("Typed") == subjects(repo).count("Typed") == 1


def test_a_message_that_a_fast_forward_has_no_place_for_is_refused(repo, new_task):
    task = new_task(repo)
    commit(task.path, {"new.txt": "x"})
    git(repo, "config", "merge.ff", "only")
    assert "no commit for your message" in refusal(lambda: task.merge(message="Typed"), repo)


def test_a_rename_is_one_file_everywhere(repo, new_task):
    task = new_task(repo)
    task.checkpoint()
    (task.path / "lines.txt").rename(task.path / "moved.txt")
    task.checkpoint()
    (row,) = cli.report("space", "list", "--long")
    counts = [len(task.review().files), task.review().uncommitted, row["files"], row["uncommitted"]]
    assert [*counts, cli.report("space", "checkpoints", task.id)[1]["files"]] == [1] * 5
    assert "Applied 1 file " in task.apply()


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_edits_behind_a_flag_are_named_and_can_be_included(repo, new_task, flag):
    task = new_task(repo)
    git(task.path, "update-index", flag, "lines.txt", "README.md", "app/main.py")
    lines(task.path, line2="hidden")
    (task.path / "README.md").unlink()
    put(task.path, {"new.txt": "x"})
    assert task.left_out() == {"README.md": "flagged", "lines.txt": "flagged"}
    assert "Left in the task space: README.md, lines.txt" in task.merge()
    task.include("lines.txt")
    task.merge()
    assert has(repo, line2="hidden")


def test_settings_that_make_git_overlook_edits_hide_none(repo, new_task):
    git(repo, "config", "core.ignoreStat", "true")
    task = new_task(repo)
    lines(task.path, line2="X")
    assert (task.changed(), task.left_out()) == ({"lines.txt": "M"}, {})


def test_a_sparse_space_shows_a_file_written_outside_its_cone(repo, new_task):
    commit(repo, {"docs/a.txt": "a\n", "docs/b.txt": "b\n"})
    git(repo, "sparse-checkout", "set", "app")
    task = new_task(repo)
    put(task.path, {"docs/a.txt": "written\n"})
    assert (task.changed(), task.left_out()) == ({"docs/a.txt": "M"}, {})


def test_a_link_in_place_of_an_ignored_folder_is_not_committed(repo, new_task):
    task = new_task(repo)
    put(repo, {"node_modules/x.js": "x"})
    for name in ("node_modules", "app/node_modules", "shortcut"):
        (task.path / name).symlink_to(repo / "node_modules")
    put(task.path, {"app/build/steps.py": "by hand"})
    assert task.left_out() == {"app/node_modules": "link", "node_modules": "link"}
    assert task.review().ignored == ["app/build/"]
    task.merge()
    assert git(repo, "show", "--name-only", "--format=") == "shortcut"


@pytest.mark.parametrize(
    ("start", "command"), [("side", "git switch -q main"), ("main", "git switch -q side")]
)
def test_a_checkout_is_right_after_a_switch_during_signing(repo, new_task, start, command):
    task = new_task(repo)
    lines(task.path, line2="task")
    git(repo, "branch", "side")
    git(repo, "switch", "-q", start)
    sign_with(repo, command)
    task.merge()
    assert git(repo, "status", "--porcelain") == ""
    assert has(repo, **({"line2": "task"} if start == "side" else {}))
    assert "task" in git(repo, "show", "main:lines.txt")


def test_work_that_is_staged_during_signing_stays_and_a_commit_stops_the_merge(repo, new_task):
    task = new_task(repo)
    lines(task.path, line2="task")
    sign_with(repo, "echo mine > mine.txt && git add mine.txt")
    task.merge()
    assert git(repo, "status", "--porcelain") == "A  mine.txt"
    lines(task.path, line2="more")
    sign_with(repo, "git commit -q --no-gpg-sign -m Mine")
    assert "Try again" in refusal(task.merge)
    assert (git(repo, "status", "--porcelain"), subjects(repo)[0]) == ("", "Mine")
    assert git(task.path, "status", "--porcelain") == " M lines.txt"


@LANDINGS
@pytest.mark.parametrize("command", ["switch -q feature", "commit -q --allow-empty -m Mine"])
def test_a_move_after_the_plan_was_made_stops_the_landing(repo, new_task, land, command):
    task = new_task(repo)
    put(task.path, {"new.late": "x"})
    # A filter runs while the files that are to arrive are being prepared.
    put(repo, {".git/info/attributes": "*.late filter=late\n"})
    git(repo, "config", "filter.late.smudge", f"git {command} >&2 </dev/null; cat")
    assert "meanwhile" in refusal(getattr(task, land))
    assert git(repo, "status", "--porcelain") == ""
    assert git(task.path, "status", "--porcelain") == "?? new.late"


@LANDINGS
def test_the_users_own_file_is_not_taken_back_because_the_agent_once_copied_it(repo, new_task, land):
    task = new_task(repo)
    for top in (repo, task.path):
        put(top, {"notes.md": "mine\n", "lines.txt": numbered(line2="mine")})
    put(task.path, {"new.txt": "x"})
    task.apply()
    (task.path / "notes.md").unlink()
    lines(task.path, line20="task")
    getattr(task, land)()
    assert ((repo / "notes.md").read_text(), has(repo, line2="mine", line20="task")) == ("mine\n", True)


@LANDINGS
def test_applied_lines_that_the_user_moved_do_not_arrive_twice(repo, new_task, land):
    task = new_task(repo)
    lines(task.path, line2="2\ndef pay():\n    charge()")
    task.apply()
    lines(repo, line20="20\ndef pay():\n    charge(twice=False)")
    assert refused(getattr(task, land), repo, task) == ["lines.txt"]


def test_a_merge_driver_cannot_drop_a_line_that_also_stands_elsewhere(repo, new_task):
    commit(repo, {".gitattributes": "lines.txt merge=ours\n"})
    git(repo, "config", "merge.ours.driver", "true")
    task = new_task(repo)
    lines(task.path, line2="2\n10")
    commit(repo, {"lines.txt": numbered(line20="user")})
    assert refused(task.merge, repo, task) == ["lines.txt"]


def test_lines_that_the_user_added_to_applied_work_do_not_cross_with_a_conflict(repo, new_task):
    task = new_task(repo)
    put(task.path, {"new.txt": numbered()})
    task.apply()
    put(repo, {"new.txt": numbered(line5="user", line25="25\nprivate")})
    put(task.path, {"new.txt": numbered(line5="task")})
    task.resolve()
    assert "private" not in (task.path / "new.txt").read_text()
    put(task.path, {"new.txt": numbered(line5="task")})
    assert "replaces lines of yours in new.txt" in task.apply()
    assert (repo / "new.txt").read_text() == numbered(line5="task", line25="25\nprivate")


def test_a_push_sends_no_version_of_a_file_that_the_review_does_not_show(repo, new_task):
    task = new_task(repo, new_branch="task")
    commit(task.path, {"key": "secret", "work.txt": "x"})
    (task.path / "key").unlink()
    assert refused(task.push, repo, task) == ["key"]


def test_a_deletion_that_a_sparse_main_checkout_cannot_show_is_named(repo, new_task):
    commit(repo, {"docs/old.txt": "x"})
    task = new_task(repo)
    git(repo, "sparse-checkout", "set", "app")
    (task.path / "docs/old.txt").unlink()
    put(task.path, {"app/new.py": "x"})
    assert task.apply().endswith(f"Applied 1 file to {repo}. Left in the task space: docs/old.txt.")


def test_a_deleted_file_is_named_when_it_lands_in_a_branch_that_is_not_checked_out(repo, new_task):
    task = new_task(repo)
    put(task.path, {"unwanted.txt": "x", "wanted.txt": "y"})
    task.apply()
    (repo / "unwanted.txt").unlink()
    git(repo, "switch", "-qc", "side")
    assert "are back in unwanted.txt." in task.merge()
