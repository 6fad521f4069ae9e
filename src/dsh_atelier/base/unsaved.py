"""The files that have unsaved edits in the editor, which other features must not pull away unasked."""

from pathlib import Path

from pydantic import BaseModel

from dsh_atelier.base.store import Store, Table


class UnsavedPaths(BaseModel):
    paths: set[Path]


class UnsavedFiles(Table[UnsavedPaths]):
    """The key is the folder that the editor shows."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, "editor-unsaved", UnsavedPaths)

    def inside(self, top: Path) -> list[str]:
        paths = {path.resolve() for record in self.all().values() for path in record.paths}
        return sorted(path.relative_to(top).as_posix() for path in paths if path.is_relative_to(top))
