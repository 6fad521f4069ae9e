"""Avatars, judged by their content and not by their names."""

import base64
import contextlib
import hashlib
import io
import os
from collections.abc import Iterable
from pathlib import Path

from dsh_atelier.base.paths import write_atomically
from dsh_atelier.experts import limits

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
_THUMBNAIL_PIXELS = 96


def first_image(candidates: Iterable[Path]) -> bytes | None:
    return next((content for path in candidates if (content := _read_image(path)) and _shrink(content)), None)


def thumbnail(candidates: list[Path], cache: Path) -> str | None:
    """Of the first candidate that is an image, as a data URL."""
    for path in candidates:
        try:
            status = path.stat()
        except OSError:
            continue
        key = os.fsencode(f"{path} {status.st_mtime_ns} {status.st_size}")
        cached = cache / hashlib.sha256(key).hexdigest()[:32]
        with contextlib.suppress(FileNotFoundError):
            return cached.read_text()
        if (content := _read_image(path)) and (small := _shrink(content)):
            url = f"data:image/webp;base64,{base64.b64encode(small).decode()}"
            with contextlib.suppress(OSError):
                write_atomically(cached, url)
            return url
    return None


def _read_image(path: Path) -> bytes | None:
    try:
        content = path.read_bytes() if path.is_file() and path.stat().st_size <= limits.IMAGE_BYTES else b""
        # Some packages hold the image as base64 text.
        return base64.b64decode(content.rpartition(b",")[2]) if content.isascii() else content
    except (OSError, ValueError):
        return None


def _shrink(content: bytes) -> bytes | None:
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(content), formats=_FORMATS) as image:
            if image.width * image.height > limits.IMAGE_PIXELS:
                return None
            image.draft(None, (_THUMBNAIL_PIXELS, _THUMBNAIL_PIXELS))
            small = io.BytesIO()
            ImageOps.fit(image.convert("RGBA"), (_THUMBNAIL_PIXELS, _THUMBNAIL_PIXELS)).save(small, "WEBP")
            return small.getvalue()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
