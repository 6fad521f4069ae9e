"""Creating, duplicating and editing experts."""

import os
import shutil
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.names import first_free
from dsh_atelier.base.paths import write_atomically
from dsh_atelier.base.text import Language
from dsh_atelier.experts import fields, limits
from dsh_atelier.experts.definition import write_fields
from dsh_atelier.experts.export import digest_of
from dsh_atelier.experts.installed import Expert
from dsh_atelier.experts.library import Library
from dsh_atelier.experts.transaction import change
from dsh_atelier.experts.tree import Tree

_Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    title: _Word
    description: Annotated[str, StringConstraints(strip_whitespace=True, max_length=20_000)] = ""
    role: Annotated[str, StringConstraints(pattern=r"\S")]
    allow: Annotated[list[_Word], Field(max_length=500)] = []


def form_of(expert: Expert, language: Language) -> Form:
    # Not validated: a hand-written file need not keep to the form's limits.
    return Form.model_construct(
        title=expert.look.title.in_language(language),
        description=expert.look.description.in_language(language),
        role=expert.text("role.md"),
        allow=expert.allow,
    )


def revision_of(expert: Expert) -> str:
    return digest_of((expert.text("expert.yml") + expert.text("role.md")).encode())


def create(library: Library, form: Form, template: Expert | None = None) -> str:
    """With a template, its skills and other files come along. Returns the new id."""
    limits.check_text("role.md", len(form.role.encode()))
    taken = {expert.id for expert in library.experts()} | {"none"}
    with change(library.root) as pending:
        expert_id = first_free(
            fields.make_id(form.title), lambda name: name in taken or os.path.lexists(pending.root / name)
        )
        folder = pending.stage(expert_id)
        folder.mkdir(mode=0o700)
        if template:
            _copy_files(template, folder)
        # A repository's definition is not copied: it could carry a claim to trust.
        definition = template.text("expert.yml") if template and template.origin != "project" else ""
        _write(folder, write_fields(definition, {"id": expert_id}), form, template.deny if template else [])
    return expert_id


def save(expert: Expert, form: Form, revision: str) -> None:
    if expert.origin == "project":
        raise AtelierError(
            "A repository's expert is edited in the repository.", "仓库中的专家请直接在仓库里编辑。"
        )
    if revision != revision_of(expert):
        raise AtelierError(
            f"{expert.id} was changed on disk meanwhile. Copy your text, then open it again.",
            f"{expert.id} 刚刚在磁盘上被改动。请先复制你的文字，再重新打开。",
        )
    limits.check_text("role.md", len(form.role.encode()))
    _write(expert.folder, expert.text("expert.yml"), form, expert.deny, expert)


def _write(folder: Path, definition: str, form: Form, deny: list[str], earlier: Expert | None = None) -> None:
    """Only what differs is written, so that an update sees no edit where there was none."""
    look = earlier.look if earlier else None
    updated = definition
    if not look or form.title not in (look.title.en, look.title.zh):
        updated = write_fields(updated, {"display_name": form.title})
    if not look or form.description not in (look.description.en, look.description.zh):
        updated = write_fields(updated, {"description": form.description})
    if not earlier or form.allow != earlier.allow:
        updated = write_fields(updated, {"tools": {"allow": form.allow, "deny": deny}})
    for name, text in (("role.md", form.role), ("expert.yml", updated)):
        if not earlier or text != earlier.text(name):
            write_atomically(folder / ((earlier and earlier.tree.find(name)) or name), text)


def _copy_files(template: Expert, folder: Path) -> None:
    skipped = ("expert.yml", "role.md", *(["agent.cordis.yml"] if template.origin == "project" else []))
    for name in Tree(template.folder).walk():
        if name.lower() not in skipped:
            files.make_parents(folder, Path(name), mode=0o700)
            shutil.copy(template.folder / name, folder / name)
