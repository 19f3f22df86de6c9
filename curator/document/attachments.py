"""What a model says of the records, such as embeddings or predictions. It is kept beside them, not saved."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Protocol

from curator.arrays import Ints

if TYPE_CHECKING:
    from curator.document.query.scopes import Scope

GONE = -1
NewNumbers = Callable[[Ints], Ints]
"""Gives each record's new number, in the same position: `GONE` if it is, or was, gone."""


class Attachment(Protocol):
    """Data for some of a snapshot's records. It never changes, so any thread may read it.

    It may name records that are dropped, and records beyond the last, whose adding was undone.
    """

    @property
    def title(self) -> str:
        """Where it came from, such as a file's name."""

    def renumbered(self, new_numbers: NewNumbers) -> Attachment:
        """Return the same data for records that have other numbers now, perhaps in another order."""

    def scopes(self, snapshot: Any) -> Mapping[str, Scope]:
        """Return its columns, by what precedes their dot. This is called after each edit, so be lazy.

        `snapshot` is the `Snapshot` that holds it, which this module cannot import.
        """


Attachments = Mapping[str, Attachment]
"""By their kind, which is what `Check.needs` names."""


def renumber_attachments(attachments: Attachments, new_numbers: NewNumbers) -> Attachments:
    return {kind: attachment.renumbered(new_numbers) for kind, attachment in attachments.items()}
