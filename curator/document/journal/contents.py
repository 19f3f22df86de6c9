"""What a journal holds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from curator.containers import Stamp
from curator.dataset.made_up import PhotoKey
from curator.document.guesses import Guesses, renumber_guesses
from curator.document.history import History, Receipt
from curator.document.journal.known_sources import KnownSources
from curator.document.renumbering import Renumber, keeping_positions
from curator.document.tags import Marks, renumber_marks, unite_marks
from curator.layouts import Layout


@dataclass(frozen=True, eq=False)
class Contents:
    """The history, tags and layout of one dataset, and the state of its sources when they were stored."""

    fingerprint: list[Stamp] = field(default_factory=list)
    history: History = field(default_factory=History)
    marks: Marks = field(default_factory=dict)
    layout: Layout | None = None
    """The layout that the user had chosen when the history began, if any."""
    receipt: Receipt | None = None
    """That of a save which may or may not have reached the disk."""
    known: KnownSources | None = None
    roster: Mapping[int, PhotoKey] = field(default_factory=dict)
    """For an annotation set, the photo of each record that has edits or tags."""
    guesses: Guesses = field(default_factory=dict)

    @property
    def kept_layout(self) -> Layout | None:
        """The layout to remember if the history is discarded."""
        return self.history.kept_layout or self.layout

    @property
    def is_spent(self) -> bool:
        """Whether it holds nothing for the next run."""
        return not (self.history.is_modified or self.marks or self.kept_layout or self.receipt)

    def after(self, receipt: Receipt) -> Contents:
        """Return the contents as a save leaves them."""
        layout = self.layout
        if receipt.ends_undo:  # The saved edits leave the history.
            layout = self.history.layout_at(receipt.cursor) or layout
        if receipt.order is not None and not receipt.keeps_classes and layout and layout.origin != "given":
            layout = None  # All that it added were class names, which the set now has.
        marks = renumber_marks(self.marks, receipt.renumber)
        known = self.known and self.known.with_stamps(receipt.fingerprint)
        guesses = renumber_guesses(self.guesses, receipt.new_numbers) if receipt.ends_undo else self.guesses
        history = self.history.after(receipt)
        return Contents(receipt.fingerprint, history, marks, layout, known=known, guesses=guesses)

    def combine(self, other: Contents) -> Contents:
        """Return the tags of both, and the unsaved edits of whichever has any."""
        both = replace(
            self, marks=unite_marks(self.marks, other.marks), guesses={**self.guesses, **other.guesses}
        )
        if other.history.is_modified:
            return replace(both, history=other.history, layout=self.kept_layout or other.layout)
        return replace(both, layout=self.layout or other.kept_layout)

    def with_numbers(self, new_numbers: Renumber) -> Contents:
        """Return the same contents for records that have other numbers now."""
        return replace(
            self,
            history=self.history.with_numbers(new_numbers),
            marks=renumber_marks(self.marks, new_numbers),
            guesses=renumber_guesses(self.guesses, keeping_positions(new_numbers)),
        )
