"""Failures that are explained to the user."""

from dsh_atelier.base.text import Text


class AtelierError(Exception):
    """Something the user can understand and mend; its text is shown as it is."""

    status = 409

    def __init__(self, en: str, zh: str) -> None:
        super().__init__(en)
        self.text = Text(en, zh)


class BadInputError(AtelierError):
    status = 400


class NotFoundError(AtelierError):
    status = 404


def explain(error: BaseException) -> Text:
    if isinstance(error, AtelierError):
        return error.text
    detail = str(error) if isinstance(error, OSError) else f"{type(error).__name__}: {error}"
    return Text(detail, detail)
