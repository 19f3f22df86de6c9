"""Errors and notes that are meant for the user.

Their text names no flag, control or keyword, because every front end shows it. Where the user can do
something, the last sentence says what, and a `Remedy` lets each front end add how.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path
from typing import Self


class Remedy(Enum):
    """The setting or action that the last sentence of a message advises."""

    ALLOW_LOSS = auto()
    ALLOW_REENCODING = auto()
    OVERWRITE = auto()
    SKIP_DAMAGED = auto()
    SKIP_UNMATCHED = auto()
    REVIEW = auto()
    SPLIT = auto()
    RESIZE = auto()
    MTCNN_CROPS = auto()
    RENUMBER_CLASSES = auto()
    CONVERT_LAYOUT = auto()
    WRITE_DATUMS = auto()
    MAKE_SOURCES_ALIKE = auto()
    CHOOSE_LAYOUT = auto()
    LABEL_MAP = auto()
    IMAGE_FOLDER = auto()
    SCHEMA = auto()
    CHOOSE_MESSAGE = auto()
    EDIT_FEATURE = auto()
    LIST_CHECKS = auto()
    PAIR_CLASSES = auto()
    ALLOW_DOWNLOAD = auto()
    START_FORMAT = auto()
    YOLO_LINES = auto()


class CuratorError(Exception):
    """A refusal, with a complete message for the user."""

    def __init__(self, *args: object, remedy: Remedy | None = None) -> None:
        super().__init__(*args)
        self.remedy = remedy


class Note(str):
    """A remark that has a remedy. It can stand wherever plain text does."""

    remedy: Remedy | None

    def __new__(cls, text: str, remedy: Remedy | None = None) -> Self:
        note = super().__new__(cls, text)
        note.remedy = remedy
        return note


class Malformed(CuratorError):
    """Bytes that are not the message they were taken for."""


class CannotHold(CuratorError):
    """A format has no place for an edit."""


class ShapesNotMeasured(CuratorError):
    """A question that needs a pass over every shape, where long work is not allowed."""


class Ambiguous(CuratorError):
    """Data that can be read in several ways, of which the user must choose one."""

    choices: Mapping[str, str] = {}
    """The description of each way, by its name."""


class Cancelled(Exception):
    """Unwinds a job that the user stopped."""


def explain(message: BaseException | str, hints: Mapping[Remedy, str]) -> str:
    """The text of an error or a note, with a front end's hint for its remedy in brackets at the end."""
    text = str(message)
    remedy = message.remedy if isinstance(message, CuratorError | Note) else None
    if remedy is None or remedy not in hints:
        return text
    return f"{text.removesuffix('.')} ({hints[remedy]})."


@contextmanager
def explaining(action: str) -> Iterator[None]:
    """Turn a failure of the operating system into "Cannot <action>: <cause>"."""
    try:
        yield
    except OSError as error:
        raise CuratorError(f"Cannot {action}: {error.strerror or error}.") from error


@contextmanager
def naming(subject: object) -> Iterator[None]:
    """Put the file, record or line in front of a refusal raised by code that does not know it."""
    try:
        yield
    except CuratorError as error:
        raise type(error)(f"{subject}: {error}", remedy=error.remedy) from error


def require_file(path: Path) -> None:
    """Refuse a path that is missing, or is not an ordinary file."""
    if not path.exists():
        raise CuratorError(f"{path} does not exist.")
    if not path.is_file():
        raise CuratorError(f"{path} is not an ordinary file.")
