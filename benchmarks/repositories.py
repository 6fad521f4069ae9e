"""Generated repositories of a given size."""

import random
import subprocess
from dataclasses import dataclass

from rig.repos import git


@dataclass(frozen=True)
class Size:
    files: int
    commits: int
    branches: int

    def __str__(self):
        return f"{self.files:,} files, {self.commits:,} commits, {self.branches:,} branches"


SIZES = {"small": Size(50, 20, 3), "medium": Size(8_000, 13_000, 30), "large": Size(70_000, 5_000, 5_000)}


def generate(folder, size):
    """Packed, as after a clone. Half of the branches are remote."""
    folder.mkdir(parents=True)
    git(folder, "init", "-q")
    subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input=b"".join(_stream(size)), check=True)
    git(folder, "pack-refs", "--all")
    git(folder, "reset", "-q", "--hard")
    return folder


def _stream(size):
    chance = random.Random(1)
    paths = [f"package{n % 40}/module{n // 40 % 30}/file{n}.py" for n in range(size.files)]
    for number in range(1, size.commits + 1):
        yield f"commit refs/heads/main\nmark :{number}\n".encode()
        yield f"committer Bench <> {1_600_000_000 + number} +0000\ndata 6\nChange\n".encode()
        for path in paths if number == 1 else chance.sample(paths, 2):
            content = f"value = '{chance.randbytes(24).hex()}'\n" * chance.randint(5, 60)
            yield f"M 644 inline {path}\ndata {len(content)}\n{content}\n".encode()
    for number in range(size.branches - 1):
        kind = "heads" if number % 2 else "remotes/origin"
        commit = chance.randint(1, size.commits)
        yield f"reset refs/{kind}/team{number % 20}/topic-{number}\nfrom :{commit}\n\n".encode()
