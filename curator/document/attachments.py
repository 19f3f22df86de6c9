"""What a model says of the records, such as embeddings or predictions. It is kept beside them, not saved."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Protocol

from curator.arrays import Ints

if TYPE_CHECKING:
    from curator.document.query.scopes import Scope
    from curator.document.snapshot import Snapshot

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

    def scopes(self, snapshot: Snapshot) -> Mapping[str, Scope]:
        """Return its columns, by what precedes their dot. This is called after each edit, so be lazy."""


Attachments = Mapping[str, Attachment]
"""By their kind, which is what `Check.needs` names."""


def renumber_attachments(attachments: Attachments, new_numbers: NewNumbers) -> Attachments:
    return {kind: attachment.renumbered(new_numbers) for kind, attachment in attachments.items()}


def attached_scopes(snapshot: Snapshot) -> dict[str, Scope]:
    """Gather the columns of all that is attached."""
    scopes: dict[str, Scope] = {}
    for attachment in snapshot.attachments.values():
        scopes |= attachment.scopes(snapshot)
    return scopes
