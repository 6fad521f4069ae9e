"""What a sync did that the model would not expect. It waits here for the end of a command."""

import os

from dsh_atelier.worktrees.private_git.folder import PrivateFolder

_MOST_NOTES = 20


def add_note(folder: PrivateFolder, note: str) -> None:
    with (folder.ours / "notes").open("ab") as file:
        file.write(os.fsencode(" ".join(note.split("\n"))) + b"\n")


def has_notes(folder: PrivateFolder) -> bool:
    return (folder.ours / "notes").exists()


def pop_notes(folder: PrivateFolder) -> str:
    if not has_notes(folder):
        return ""
    notes = list(dict.fromkeys((folder.ours / "notes").read_bytes().decode(errors="replace").splitlines()))
    (folder.ours / "notes").unlink()
    more = [f"There are {len(notes) - _MOST_NOTES} more such notes."] if len(notes) > _MOST_NOTES else []
    return "\n".join([*notes[:_MOST_NOTES], *more])
