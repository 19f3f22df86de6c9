"""All that rewriting a record depends on, in a form that can go to another process."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from curator.document import Snapshot
from curator.export.conversion import datums, message_for, target_for
from curator.export.plan import Plan
from curator.layouts import Layout
from curator.messages import EXAMPLE, Message


@dataclass(frozen=True)
class RewriteSpec:
    """A plan, with what it needs to know of the dataset and the layout that it converts to."""

    plan: Plan
    name: str
    """The dataset's, for messages."""
    layout: Layout
    message: Message
    target: Layout | None
    """The layout to convert to, if any."""
    is_imported: bool = False
    new_ids: Mapping[int, int] = field(default_factory=dict)
    """What renumbering makes of each class id, after remapping."""
    replaces_split: bool = False
    """The records state a split, which the plan's new one makes untrue."""

    @classmethod
    def of(cls, snapshot: Snapshot, plan: Plan) -> RewriteSpec:
        dataset = snapshot.dataset
        target = target_for(snapshot, plan)
        return cls(plan, dataset.name, snapshot.layout, dataset.message, target, bool(dataset.imported))

    @property
    def dialect(self) -> str:
        """The Caffe dialect of the Datums that are written."""
        own = self.message.dialect if self.message.can_change_dialect else None
        return self.plan.dialect or own or "bvlc"

    @property
    def new_message(self) -> Message:
        """The message of the records that are written."""
        if self.target:
            return message_for(self.target, self.dialect)
        if self.plan.mtcnn_crops:
            return EXAMPLE
        return datums.plain_datum(self.dialect) if self.changes_dialect else self.message

    @property
    def changes_dialect(self) -> bool:
        writes_its_datums = self.message.can_change_dialect and not self.target and self.plan.format != "mean"
        return writes_its_datums and self.dialect != self.message.dialect

    @property
    def multiplies(self) -> bool:
        """Whether a record may become several."""
        return bool(self.plan.crop_objects or self.plan.mtcnn_crops or self.plan.mirror)

    @property
    def changes_pixels(self) -> bool:
        return bool(self.multiplies or self.plan.resize or self.plan.reencode or self.plan.datums)

    @property
    def changes_features(self) -> bool:
        return bool(self.plan.keep_features or self.plan.drop_features or self.plan.rename_features)

    @property
    def rewrites(self) -> bool:
        """Whether records change at all. If not, they are copied byte for byte."""
        changes = (
            self.changes_dialect,
            self.changes_pixels,
            self.changes_features,
            self.plan.changes_classes,
            self.plan.polygons_to_masks,
        )
        return self.target is not None or self.replaces_split or any(changes)
