"""What each command takes. `run` names the function to call, which is imported only then."""

import argparse
from pathlib import Path


def doctor(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(run="doctor.report")


def editor(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    fetch = commands.add_parser("install", help="fetch VS Code ahead of its first use")
    fetch.add_argument("--mirror", metavar="URL", help="a mirror of conda-forge, for this run")
    fetch.add_argument("--json", action="store_true", help="print JSON")
    fetch.set_defaults(run="editor.install")


def experts(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    scan = commands.add_parser("scan", help="show what a folder offers; changes nothing")
    adding = commands.add_parser("install", help="install from a folder; a team comes whole")
    commands.add_parser("list", help="list the experts that you have")
    update = commands.add_parser("update", help="take a package's changes and keep your edits")
    removing = commands.add_parser("uninstall", help="remove an installed expert, or its whole team")

    for command in (scan, adding):
        command.add_argument("folder", type=Path, metavar="DIR", help="holds packages, or is one")
    adding.add_argument("ids", nargs="*", metavar="ID", help="default: every card")
    for command in (update, removing):
        command.add_argument("id", metavar="ID")
    choice = update.add_mutually_exclusive_group()
    for flag, resolution, summary in (
        ("--keep-mine", "mine", "where both changed a file, keep yours"),
        ("--take-new", "theirs", "take the package's, and set your folder aside"),
    ):
        choice.add_argument(flag, dest="resolution", action="store_const", const=resolution, help=summary)
    for name, command in commands.choices.items():
        command.add_argument("--json", action="store_true", help="print JSON")
        command.set_defaults(run="experts.run", command=name)


def install(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "DSH's home is $DSH_HOME, else that of the last install, else ~/.dsh."
    parser.add_argument("--profile", default="web", metavar="NAME", help="DSH's profile; default web")
    parser.set_defaults(run="install.add")


def uninstall(parser: argparse.ArgumentParser) -> None:
    install(parser)
    parser.set_defaults(run="install.remove")


def space(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run="space.run")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, work: str, summary: str, *, on_a_space: bool = True) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(work=work, command=name)
        if on_a_space:
            command.add_argument("id", metavar="ID", help="as `space list` prints it")
        if name not in ("setup", "run"):
            command.add_argument("--json", action="store_true", help="print JSON")
        return command

    new = add("new", "making.new", "make a task space, and print the folder to work in", on_a_space=False)
    new.add_argument("--branch", type=_name, metavar="NAME", help="start a new branch")
    new.add_argument("--carry", action="store_true", help="copy uncommitted work into the space")
    warm = add("warm", "making.warm_spare", "prepare a spare checkout for the next space", on_a_space=False)
    for command in (new, warm):
        command.add_argument(
            "--repo", type=Path, default=".", metavar="DIR", help="default: the current folder"
        )
        command.add_argument(
            "--from", dest="ref", type=_name, metavar="REF", help="default: what DIR has checked out"
        )
    listing = add("list", "listing.list_spaces", "list task spaces, oldest first", on_a_space=False)
    listing.add_argument("--repo", type=Path, metavar="DIR", help="only those of this repository")
    listing.add_argument("--removed", action="store_true", help="those that can be restored instead")
    listing.add_argument("--long", action="store_true", help="with changes, merged state, age and size")
    for name in ("setup", "run"):
        job = add(name, "making.run_declared", f"run the repository's {name} command in a space")
        job.add_argument("--approve", metavar="TEXT", help="approve the command, if this is its exact text")

    diff = add("diff", "reading.diff", "print all that would land, committed or not")
    diff.add_argument("--stat", action="store_true", help="only the files")
    span = diff.add_mutually_exclusive_group()
    span.add_argument("--checkpoint", type=int, metavar="N", help="only what led to this checkpoint")
    span.add_argument("--into", type=_name, metavar="BRANCH", help="what would land in this branch")
    for name, summary in (("include", "take in"), ("ignore", "add to .gitignore")):
        choice = add(name, f"acting.{name}", f"{summary} a path that `space diff` names as left out")
        choice.add_argument("path", metavar="PATH")
    commit = add("commit", "acting.commit_files", "commit all changes in a space")
    commit.add_argument("-m", "--message", required=True)
    commit.add_argument("--hooks", action="store_true", help="run git hooks, which the agent may have edited")
    add("branch", "acting.branch", "create a branch at a space's HEAD, and switch to it").add_argument(
        "name", type=_name, metavar="NAME"
    )
    add("update", "acting.update_space", "merge the base branch into a space")
    apply = add("apply", "acting.apply_changes", "bring the changes into the main checkout, uncommitted")
    add("resolve", "acting.resolve_conflicts", "put the conflicts of an apply into the space, with markers")
    merge = add("merge", "acting.merge_into", "merge into a branch, committing what is uncommitted first")
    merge.add_argument("--into", type=_name, metavar="BRANCH", help="default: the base branch")
    merge.add_argument("--squash", action="store_true", help="as one commit")
    merge.add_argument("-m", "--message")
    push = add("push", "acting.push_branch", "push a space's branch, and print the link for a pull request")
    for command in (commit, apply, merge, push):
        command.add_argument(
            "--reviewed", metavar="VERSION", help="refuse unless `space diff --json` still gives this version"
        )
    add("checkpoints", "reading.checkpoints", "list the states that the files went through")
    add("rewind", "acting.rewind_files", "put the files back as at a checkpoint").add_argument(
        "number", type=int, metavar="N"
    )
    add("history", "reading.history", "list the actions that `space undo` knows, newest first")
    undo = add("undo", "acting.undo_move", "undo an apply, merge, update, commit, resolve or rewind")
    undo.add_argument(
        "number", type=int, nargs="?", metavar="N", help="default: the newest that can be undone"
    )
    undo.add_argument("--force", action="store_true", help="also if it has been pushed")
    add("remove", "acting.remove", "put a space away; it can be restored")
    add("restore", "acting.restore", "bring a removed space back, and print its folder")
    add("purge", "acting.purge", "forget a removed space for good").add_argument(
        "--force", action="store_true", help="also if it has the only copy of a submodule's commits"
    )


def temp(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    listing = commands.add_parser("list", help="list the folders, newest first")
    listing.set_defaults(run="temp.list_chats")
    clean = commands.add_parser(
        "clean", help="delete folders and archive their conversations; transcripts stay"
    )
    clean.add_argument("names", nargs="+", metavar="NAME")
    clean.set_defaults(run="temp.clean")
    for command in (listing, clean):
        command.add_argument("--json", action="store_true", help="print JSON")


def _name(text: str) -> str:
    # Bytes that are not UTF-8 arrive as surrogates.
    if not 0 < len(text) <= 1000 or any("\ud800" <= char <= "\udfff" for char in text):
        raise argparse.ArgumentTypeError("expected 1 to 1000 characters of text")
    return text
