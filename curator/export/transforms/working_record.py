"""A record on its way through the transforms."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from curator.layouts import Frame, Layout
from curator.messages import Changes, Message, changed


@dataclass(frozen=True)
class WorkingRecord:
    """A payload, with the layout and message that read it at this step. It is decoded on demand."""

    layout: Layout
    message: Message
    payload: bytes
    hidden: Collection[str] = ()
    """Features that are still in the payload, and not in the frame."""

    @cached_property
    def frame(self) -> Frame:
        layout = self.layout
        record = self.message.decode(self.payload)
        if self.hidden:
            record = changed(record, dict.fromkeys(self.hidden))
        floats = layout.image.feature.removesuffix("data") + "float_data"
        if self.message.holds_datum and not record.get(layout.image.feature) and record.get(floats):
            layout = replace(layout, image=replace(layout.image, feature=floats))
        return Frame(layout, record)

    def patched(self, changes: Changes) -> WorkingRecord:
        """The record with these changes. Every other feature keeps its bytes and its place."""
        return replace(self, payload=self.message.patch(self.payload, changes)) if changes else self

    def without(self, names: Collection[str]) -> WorkingRecord:
        """The record without these features.

        A message with fixed fields may not be whole without them, so there they are only hidden.
        """
        if self.message.has_free_features:
            return self.patched(dict.fromkeys(names))
        return replace(self, hidden=(*self.hidden, *names))
