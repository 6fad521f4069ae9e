"""What the tests of landing share."""

import pytest

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.worktrees.landing.conflicts import ConflictError
from rig.repos import git, numbered, put, snapshot


def lines(top, **changes):
    put(top, {"lines.txt": numbered(**changes)})


def has(top, **changes):
    return (top / "lines.txt").read_text() == numbered(**changes)


def refused(action, repo, task):
    """The files in conflict, after checking that nothing has changed."""
    before = snapshot(repo), snapshot(task.path)
    with pytest.raises(ConflictError) as refusal:
        action()
    assert (snapshot(repo), snapshot(task.path)) == before
    return refusal.value.paths


def refusal(action, *checkouts):
    """The reason, after checking that nothing has changed."""
    before = [snapshot(top) for top in checkouts]
    with pytest.raises(AtelierError) as error:
        action()
    assert [snapshot(top) for top in checkouts] == before
    return str(error.value)


def sign_with(repo, script):
    """Have this run, as the user's own command, while a commit waits for its signature."""
    program = repo / ".git" / "signer"
    signature = r"-----BEGIN PGP SIGNATURE-----\nx\n-----END PGP SIGNATURE-----\n"
    program.write_text(
        f"#!/bin/sh\ncat >/dev/null\nunset GIT_DIR GIT_OBJECT_DIRECTORY\n({script}) >&2\n"
        f"printf '\\n[GNUPG:] SIG_CREATED \\n' >&2\nprintf -- '{signature}'\n"
    )
    program.chmod(0o755)
    git(repo, "config", "gpg.program", program)
    git(repo, "config", "commit.gpgsign", "true")
