"""Reading the small files in which a repository tells us what it needs."""

from pathlib import Path

from dsh_atelier.base.errors import BadInputError

_MOST_BYTES = 100_000


def read_user_file(path: Path) -> str | None:
    if not path.is_file():
        return None
    if path.stat().st_size > _MOST_BYTES:
        raise BadInputError(f"{path} is larger than 100 kB.", f"{path} 超过 100 kB。")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise BadInputError(
            f"{path} is not UTF-8 text. Save it as UTF-8.", f"{path} 不是 UTF-8 文本，请另存为 UTF-8。"
        ) from None
