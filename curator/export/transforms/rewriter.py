"""The transforms in their order: remap, crop, convert, resize, mirror, encode, choose features."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from curator.errors import Malformed, Remedy, naming
from curator.export.conversion import Converted, Converter, datums
from curator.export.transforms import carrying, crops, encoding, features, geometry, mtcnn
from curator.export.transforms.rewrite_spec import RewriteSpec
from curator.export.transforms.rewrite_stats import LossRefused, RewriteStats
from curator.export.transforms.working_record import WorkingRecord
from curator.geometry import Affine
from curator.layouts import Editor, Layout
from curator.layouts.class_remapping import ClassRemapping
from curator.layouts.image import losses
from curator.layouts.image.image_edits import mirror
from curator.layouts.image.stored import StoredImage
from curator.layouts.label_maps import with_class_names
from curator.layouts.shapes.unmodelled import Motion
from curator.layouts.store import built_in
from curator.layouts.warping import without_fixed_size
from curator.messages import EXAMPLE, Record


class Rewriter:
    """One for each job. What it learns on the way is in `stats`."""

    def __init__(self, spec: RewriteSpec) -> None:
        self._spec = spec
        self._plan = spec.plan
        self._remapping = ClassRemapping(spec.layout, self._plan.remap_classes)
        self._remapped = spec.layout
        if self._plan.remap_classes:
            self._remapped = with_class_names(spec.layout, self._remapping.names)
        self._cropped = self._layout_of_crops()
        self._converter = spec.target and Converter(self._cropped, spec.message, spec.target)
        self.layout = self._converter.layout if self._converter else self._cropped
        """What reads the new records."""
        self._before_resizing = self.layout
        if self._plan.resize:
            self.layout = without_fixed_size(self.layout)
        self._message = spec.new_message
        names = self._converter.classes.names if self._converter else dict(self.layout.class_names)
        self.stats = RewriteStats(class_names=names, remapped=self._remapping.used_rules)

    def rewrite(self, number: int, payload: bytes, key: bytes | None) -> list[tuple[bytes, bytes | None]]:
        """The payloads that a record becomes, each with its key."""
        with self._accounting(number) as lost:
            source = WorkingRecord(self._spec.layout, self._spec.message, payload)
            return [
                (finished, each.key if isinstance(each, Converted) else key)
                for each in self._begun(number, source, key, lost)
                for finished in self._finished(each, source)
            ]
        return []

    def count(self, number: int, payload: bytes, key: bytes | None) -> int:
        """How many records `rewrite` would give, and the same stats, without the last work on pixels."""
        with self._accounting(number) as lost:
            begun = self._begun(
                number, WorkingRecord(self._spec.layout, self._spec.message, payload), key, lost
            )
            return sum(1 for _ in begun) * (1 + self._plan.mirror)
        return 0

    @contextmanager
    def _accounting(self, number: int) -> Iterator[list[str]]:
        lost: list[str] = []
        with naming(f"{self._spec.name}, record {number}"):
            try:
                with self.stats.skipping_undecodable(allowed=self._plan.skip_damaged):
                    yield lost
            except Malformed:
                lost.append(f"Entries that are no {self._spec.message.title}")
            self.stats.losses.add_record(lost)
            if lost and not self._plan.allow_loss:
                holder = f"the layout “{self.layout.name}”" if self._converter else "the export"
                listed = losses.listed(lost)
                advice = "Choose another layout" if self._converter else "Change the plan"
                raise LossRefused(
                    f"{holder} cannot hold: {listed}. {advice}, or allow the loss.", remedy=Remedy.ALLOW_LOSS
                )

    def _begun(
        self, number: int, working: WorkingRecord, key: bytes | None, lost: list[str]
    ) -> Iterator[WorkingRecord | Converted]:
        """The steps that decide how many records there will be, and what is lost."""
        plan = self._plan
        self.stats.feature_names |= dict.fromkeys(working.frame.whole)
        if plan.remap_classes:
            working = replace(working.patched(self._remapping.changes(working.frame)), layout=self._remapped)
        if self._spec.changes_pixels:
            _ = working.frame.image.shape  # Raises for an image that cannot be read.
        for each in self._crops(number, working, lost):
            if self._converter:
                frame = features.chosen(each, plan.keep_features, plan.drop_features).frame
                converted = self._converter.convert(frame, key)
                lost += converted.lost
                lost += self._last_losses(converted.features, frame.image)
                yield converted
            else:
                if self._spec.changes_pixels:
                    lost += self._last_losses(each.frame.record, each.frame.image)
                yield self._in_dialect(each, lost) if self._spec.changes_dialect else each

    def _last_losses(self, record: Record, image: StoredImage) -> Iterator[str]:
        """What resizing, mirroring and encoding will lose of a record that has been cropped and converted."""
        plan = self._plan
        if not self._spec.changes_pixels or image.size is None:
            return
        motion = carrying.resizing(plan, image.size) | (Motion.TURN if plan.mirror else Motion.NONE)
        yield from carrying.encoding_losses(plan, image, motion)
        yield from carrying.moving_losses(plan, self._before_resizing, record, image.size, motion)

    def _crops(self, number: int, working: WorkingRecord, lost: list[str]) -> Iterator[WorkingRecord]:
        if side := self._plan.mtcnn_crops:
            if working.frame.annotation.points.shape[1] not in (0, mtcnn.POINTS):
                lost.append(f"Landmarks in sets of other than {mtcnn.POINTS}")
            lost += carrying.mtcnn_losses(working.frame)
            for payload in mtcnn.crops(working.frame, side, self._plan.seed, number, lost):
                yield WorkingRecord(self._cropped, EXAMPLE, payload)
        elif self._plan.crop_objects:
            lost += carrying.cropping_losses(self._plan, geometry.changeable(working))
            yield from crops.object_crops(working, self._cropped, lost)
        else:
            yield working

    def _in_dialect(self, working: WorkingRecord, lost: list[str]) -> WorkingRecord:
        record = working.frame.whole
        dialect = self._spec.dialect
        beyond = datums.fields_beyond(record, dialect)
        lost += [f"The feature “{name}”" for name in beyond]
        payload = datums.encode_datum({name: record[name] for name in record if name not in beyond}, dialect)
        return WorkingRecord(working.layout, self._message, payload)

    def _finished(self, begun: WorkingRecord | Converted, source: WorkingRecord) -> Iterator[bytes]:
        plan = self._plan
        is_converted = isinstance(begun, Converted)
        if isinstance(begun, Converted):
            begun = WorkingRecord(self._before_resizing, self._message, begun.payload(self._spec.dialect))
        for working in self._with_new_pixels(begun, source) if self._spec.changes_pixels else [begun]:
            if self._spec.changes_features and (working.message.has_free_features or not is_converted):
                self.stats.feature_names |= dict.fromkeys(working.frame.whole)
                working = features.chosen(
                    working, () if is_converted else plan.keep_features, plan.drop_features
                )
                working = features.renamed(working, plan.rename_features) if plan.rename_features else working
            yield working.payload

    def _with_new_pixels(self, working: WorkingRecord, source: WorkingRecord) -> Iterator[WorkingRecord]:
        plan = self._plan
        size = geometry.changeable(working).annotation.size
        own_format = "jpeg" if source.frame.image.file_format == "jpeg" else "png"
        resizing = carrying.resizing(plan, size)
        if plan.resize and resizing:
            working = _without_stale(working, resizing)
            editor = Editor(working.frame)
            new_size = geometry.fitted_size(size, plan.resize)
            editor.warp(
                Affine.crop((0, 0, *size), new_size), new_size, geometry.decode_rasters(working.frame)
            )
            working = replace(working.patched(editor.changes), layout=self.layout)
        yield encoding.encoded(working, plan, own_format if resizing or plan.crop_objects else None)
        if plan.mirror:
            working = _without_stale(working, Motion.TURN)
            editor = Editor(working.frame)
            mirror(editor, allow_loss=True)
            yield encoding.encoded(working.patched(editor.changes), plan, own_format)

    def _layout_of_crops(self) -> Layout:
        if self._plan.mtcnn_crops:
            return built_in()["mtcnn"]
        if not self._plan.crop_objects:
            return self._remapped
        target = self._spec.target
        is_boxless = self._plan.format == "folders" or (target is not None and target.boxes is None)
        layout = without_fixed_size(self._remapped)
        return crops.as_classified(layout) if is_boxless else layout


def _without_stale(working: WorkingRecord, motion: Motion) -> WorkingRecord:
    frame = working.frame
    stale = carrying.stale_features(frame.layout, frame.record, frame.annotation.size, motion)
    return working.without(stale) if stale else working
