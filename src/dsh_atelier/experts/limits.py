"""How large a package may be.

Real roles reach 77,000 characters, and real sources 20,000 files and 230 MB.
"""

from dsh_atelier.base.errors import BadInputError

TEXT_BYTES = 2_000_000
IMAGE_BYTES = 20_000_000
IMAGE_PIXELS = 40_000_000
PACKAGE_FILES = 100_000
PACKAGE_BYTES = 1_000_000_000


def check_text(name: str, size: int) -> None:
    if size > TEXT_BYTES:
        megabytes = TEXT_BYTES // 10**6
        raise BadInputError(
            f"{name} is over the limit of {megabytes} MB.", f"{name} 超过了 {megabytes} MB 的上限。"
        )


def check_package(files: int, size: int = 0) -> None:
    if files > PACKAGE_FILES:
        raise BadInputError(
            f"It has more than {PACKAGE_FILES:,} files.", f"文件数超过了 {PACKAGE_FILES:,} 个。"
        )
    if size > PACKAGE_BYTES:
        gigabytes = PACKAGE_BYTES // 10**9
        raise BadInputError(f"It is larger than {gigabytes} GB.", f"大小超过了 {gigabytes} GB。")
