"""The transforms in their order: remap, crop, convert, resize, mirror, encode, fill, choose features."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from curator.dataset.splits import SPLIT
from curator.errors import Malformed, Remedy, naming
from curator.export.conversion import Converted, Converter, datums
from curator.export.transforms import carrying, crops, encoding, features, filling, geometry, mtcnn
from curator.export.transforms.classes import ClassChanges
from curator.export.transforms.rewrite_spec import RewriteSpec
from curator.export.transforms.rewrite_stats import LossRefused, RewriteStats
from curator.export.transforms.working_record import WorkingRecord
from curator.geometry import Affine
from curator.layouts import Editor, Layout
from curator.layouts.image import losses
from curator.layouts.image.image_edits import mirror
from curator.layouts.image.stored import StoredImage
from curator.layouts.markers import SKELETON_DEFINITION_MARKER
from curator.layouts.shapes.unmodelled import Motion
from curator.layouts.skeletons import skeletons_in
from curator.layouts.stated_skeletons import markers_for
from curator.layouts.store import built_in
from curator.layouts.warping import without_fixed_size
from curator.messages import EXAMPLE, Record


class Rewriter:
    """Applies a plan's transforms to records. Each job has one, and `stats` gathers what it learns."""

    def __init__(self, spec: RewriteSpec) -> None:
        self._spec = spec
        self._plan = spec.plan
        self._classes = ClassChanges(spec)
        self._remapped_layout = self._classes.layout
        self._skeleton_markers = markers_for(skeletons_in(self._remapped_layout.landmarks))
        self._cropped_layout = self._layout_of_crops()
        self._converter = spec.target and Converter(
            self._cropped_layout, spec.message, spec.target, spec.new_message
        )
        self.layout = self._converter.layout if self._converter else self._cropped_layout
        """The layout that reads the new records."""
        self._converted_layout = self.layout
        if self._plan.resize:
            self.layout = without_fixed_size(self.layout)
        self._message = spec.new_message
        names = self._converter.classes.names if self._converter else dict(self.layout.class_names)
        self.stats = RewriteStats(class_names=names, remapped=self._classes.used_rules)

    def rewrite(self, number: int, payload: bytes, key: bytes | None) -> list[tuple[bytes, bytes | None]]:
        """Return the payloads that a record becomes, each with its key."""
        with self._counting_losses(number) as lost:
            source = WorkingRecord(self._spec.layout, self._spec.message, payload)
            return [
                (finished, each.key if isinstance(each, Converted) else key)
                for each in self._prepare(number, source, key, lost)
                for finished in self._finish(each, source)
            ]
        return []

    def count(self, number: int, payload: bytes, key: bytes | None) -> int:
        """Count the records that `rewrite` would give, with the same stats and less work on pixels."""
        with self._counting_losses(number) as lost:
            prepared = self._prepare(
                number, WorkingRecord(self._spec.layout, self._spec.message, payload), key, lost
            )
            return sum(1 for _ in prepared) * (1 + self._plan.mirror)
        return 0

    @contextmanager
    def _counting_losses(self, number: int) -> Iterator[list[str]]:
        """Give a list for one record's losses. Afterwards count them, or refuse if none are allowed."""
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

    def _prepare(
        self, number: int, working: WorkingRecord, key: bytes | None, lost: list[str]
    ) -> Iterator[WorkingRecord | Converted]:
        """Remap, crop and convert. These steps decide how many records there will be, and what is lost."""
        plan = self._plan
        if working.message.bookkeeping_feature in working.frame.whole:
            return  # A writer that needs such records makes them anew.
        self.stats.feature_names |= dict.fromkeys(working.frame.whole)
        working = self._classes.apply(working)
        if SKELETON_DEFINITION_MARKER in self._skeleton_markers and working.message.has_free_features:
            working = working.patched(self._skeleton_markers)
        if plan.split and self._converter and not self._message.has_free_features:
            working = working.without([SPLIT])  # The name of the shard holds it.
        if self._spec.changes_pixels:
            _ = working.frame.image.shape  # Raises for an image that cannot be read.
        if plan.polygons_to_masks:
            filling.require_fillable(working.frame)
        for each in self._crops(number, working, lost):
            if self._converter:
                frame = features.choose(each, plan.keep_features, plan.drop_features).frame
                converted = self._converter.convert(frame, key)
                lost += converted.lost
                lost += self._pixel_losses(converted.features, frame.image)
                yield converted
            else:
                if self._spec.changes_pixels:
                    lost += self._pixel_losses(each.frame.record, each.frame.image)
                yield self._change_dialect(each, lost) if self._spec.changes_dialect else each

    def _pixel_losses(self, record: Record, image: StoredImage) -> Iterator[str]:
        """List what resizing, mirroring and encoding will lose of a prepared record."""
        plan = self._plan
        if not self._spec.changes_pixels or image.size is None:
            return
        motion = carrying.resizing_motion(plan, image.size) | (Motion.TURN if plan.mirror else Motion.NONE)
        yield from carrying.encoding_losses(plan, image, motion)
        yield from carrying.moving_losses(plan, self._converted_layout, record, image.size, motion)

    def _crops(self, number: int, working: WorkingRecord, lost: list[str]) -> Iterator[WorkingRecord]:
        """Yield the crops that the plan asks for, or else the record itself."""
        if self._plan.mtcnn_crops:
            if working.frame.annotation.points.shape[1] not in (0, mtcnn.POINTS):
                lost.append(f"Landmarks in sets of other than {mtcnn.POINTS}")
            lost += carrying.mtcnn_losses(working.frame)
            for payload in mtcnn.crops(working.frame, self._plan, number, lost, self.stats.mtcnn_crops):
                yield WorkingRecord(self._cropped_layout, EXAMPLE, payload)
        elif self._plan.crop_objects:
            lost += carrying.cropping_losses(self._plan, geometry.editable_frame(working))
            yield from crops.object_crops(working, self._cropped_layout, lost)
        else:
            yield working

    def _change_dialect(self, working: WorkingRecord, lost: list[str]) -> WorkingRecord:
        record = working.frame.whole
        dialect = self._spec.dialect
        beyond = datums.fields_beyond(record, dialect)
        lost += [f"The feature “{name}”" for name in beyond]
        payload = datums.encode_datum({name: record[name] for name in record if name not in beyond}, dialect)
        return WorkingRecord(working.layout, self._message, payload)

    def _finish(self, prepared: WorkingRecord | Converted, source: WorkingRecord) -> Iterator[bytes]:
        """Change a prepared record's pixels, choose and rename its features, and encode it."""
        plan = self._plan
        is_converted = isinstance(prepared, Converted)
        if isinstance(prepared, Converted):
            prepared = WorkingRecord(self._converted_layout, self._message, prepared.payload(self._message))
        variants = self._change_pixels(prepared, source) if self._spec.changes_pixels else [prepared]
        for working in variants:
            if plan.polygons_to_masks:
                working = filling.with_polygons_filled(working)
            if self._spec.changes_features and (working.message.has_free_features or not is_converted):
                self.stats.feature_names |= dict.fromkeys(working.frame.whole)
                working = features.choose(
                    working, () if is_converted else plan.keep_features, plan.drop_features
                )
                working = features.rename(working, plan.rename_features) if plan.rename_features else working
            if is_converted:
                self.stats.column_facts.update(working.message.column_facts(working.payload))
            yield working.payload

    def _change_pixels(self, working: WorkingRecord, source: WorkingRecord) -> Iterator[WorkingRecord]:
        """Yield the record resized and encoded as the plan asks, and then its mirror image if asked."""
        plan = self._plan
        size = geometry.editable_frame(working).annotation.size
        own_format = "jpeg" if source.frame.image.file_format == "jpeg" else "png"
        resizing = carrying.resizing_motion(plan, size)
        if plan.resize and resizing:
            working = _without_stale(working, resizing)
            editor = Editor(working.frame)
            new_size = geometry.size_after_resizing(size, plan.resize)
            editor.warp(
                Affine.crop((0, 0, *size), new_size), new_size, geometry.decode_rasters(working.frame)
            )
            working = replace(working.patched(editor.changes), layout=self.layout)
        yield encoding.encode_image(working, plan, own_format if resizing or plan.crop_objects else None)
        if plan.mirror:
            working = _without_stale(working, Motion.TURN)
            editor = Editor(working.frame)
            mirror(editor, allow_loss=True)
            yield encoding.encode_image(working.patched(editor.changes), plan, own_format)

    def _layout_of_crops(self) -> Layout:
        if self._plan.mtcnn_crops:
            return built_in()["mtcnn"]
        if not self._plan.crop_objects:
            return self._remapped_layout
        target = self._spec.target
        is_boxless = self._plan.format == "folders" or (target is not None and target.boxes is None)
        layout = without_fixed_size(self._remapped_layout)
        return crops.as_classified(layout) if is_boxless else layout


def _without_stale(working: WorkingRecord, motion: Motion) -> WorkingRecord:
    """Remove the features that this motion would make untrue."""
    frame = working.frame
    stale = carrying.stale_features(frame.layout, frame.record, frame.annotation.size, motion)
    return working.without(stale) if stale else working
