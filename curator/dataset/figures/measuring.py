"""Measuring the polygons, masks and rotated boxes of records."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from curator.arrays import Buffer
from curator.dataset.figures.tables import Row, ShapeFigures
from curator.dataset.passes import ImagePass
from curator.geometry import REGION_KINDS, Box, Mask, Polygon, RotatedBox, Shape, Size, iou, sort_corners
from curator.geometry.conversions import outline_of
from curator.geometry.outlines import crosses_itself, is_flat
from curator.layouts import Frame, Layout, Undecodable
from curator.layouts.image.stored import StoredImage
from curator.layouts.shapes.mask_forms import MaskForm, form_of
from curator.layouts.shapes.masks import mask_plane, stored_masks
from curator.layouts.shapes.polygons import PolygonCodec
from curator.messages import Record

_VERSION = 2
_KIND_NAMES = {kind: name for name, kind in REGION_KINDS.items()}


def shape_features(layout: Layout) -> set[str]:
    """Name the features in which a layout stores polygons, masks and rotated boxes."""
    codecs = filter(None, map(layout.codec_of, REGION_KINDS.values()))
    return {name for codec in codecs for name in codec.features} | layout.mask_features


def has_shapes(layout: Layout) -> bool:
    return bool(shape_features(layout))


class ShapePass(ImagePass[tuple[int, ShapeFigures]]):
    """Gives the number of records in a range, and their figures, numbered from 0."""

    key = ("shape figures", _VERSION)

    def measure(
        self, layout: Layout, records: Iterable[Record | None], count: int
    ) -> tuple[int, ShapeFigures]:
        return count, measure_records(layout, enumerate(records))

    def to_buffers(self, result: tuple[int, ShapeFigures]) -> Sequence[Buffer]:
        count, figures = result
        return [str(count).encode(), *map(_serialise, figures)]

    def from_buffers(self, buffers: Sequence[memoryview]) -> tuple[int, ShapeFigures]:
        count, *streams = map(bytes, buffers)
        return int(count), ShapeFigures(*(pa.ipc.open_stream(stream).read_all() for stream in streams))


def _serialise(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


class _Rows(NamedTuple):
    """Rows for the tables of `ShapeFigures`."""

    objects: list[Row]
    masks: list[Row]
    class_pixels: list[Row]
    problems: list[Row]


def measure_records(layout: Layout, records: Iterable[tuple[int, Record | None]]) -> ShapeFigures:
    """Measure records, each given with its number. None stands for a damaged one."""
    names = shape_features(layout)
    rows = _Rows([], [], [], [])
    for number, record in records:
        if record is None or not any(record.get(name) for name in names):
            continue
        for frame in Frame(layout, record).every():
            keys = {"record": number, "frame": frame.number}
            for table, own in zip(rows, _measure_frame(frame), strict=True):
                table += [keys | row for row in own]
    return ShapeFigures.of_rows(rows)


def _measure_frame(frame: Frame) -> _Rows:
    rows = _Rows([], [], [], [])
    annotation = frame.annotation
    polygons = frame.layout.codec_of(Polygon)
    if isinstance(polygons, PolygonCodec) and polygons.offsets(frame.record) is None:
        rows.problems.append({"reason": "The lists of the polygons disagree on whose each vertex is."})
    masks = _measure_instance_masks(frame, rows)
    for index, instance in enumerate(annotation.instances):
        region = (instance.with_shape(masks[index]) if index in masks else instance).region
        row: Row = {"object": index, "label": instance.class_id, "name": instance.name}
        rows.objects.append(row | _measure_region(region, instance.box, annotation.size))
    try:
        _measure_class_mask(frame, rows)
    except Undecodable as error:
        rows.problems.append({"reason": f"The class mask cannot be read. {error}"})
    return rows


def _measure_instance_masks(frame: Frame, rows: _Rows) -> dict[int, Mask]:
    """Add a row for each object's mask, and return those that are not blank."""
    try:
        stored = _stored_masks(frame, frame.layout.masks.instances)
    except Undecodable as error:
        rows.problems.append({"reason": f"The objects' masks cannot be read. {error}"})
        return {}
    masks = {}
    for index, each in enumerate(stored):
        try:
            row = _describe_mask(each, frame)
            mask = frame.annotation.masks.get(index)
        except Undecodable as error:
            rows.problems.append({"reason": f"The mask of object {index} cannot be read. {error}"})
            continue
        # A blank mask only keeps the place of an object that has a shape of another kind.
        is_empty = mask is None and frame.annotation.instance(index).region is None
        rows.masks.append(row | {"object": index, "is_empty": is_empty})
        if mask is not None:
            masks[index] = mask
    return masks


def _measure_class_mask(frame: Frame, rows: _Rows) -> None:
    for stored in _stored_masks(frame, frame.layout.masks.classes)[:1]:
        row = _describe_mask(stored, frame)
        values, counts = np.unique(mask_plane(stored, (row["width"], row["height"])), return_counts=True)
        rows.masks.append(row | {"is_empty": values.tolist() == [frame.layout.masks.ignore]})
        if row["form"] != MaskForm.COLOURS:
            pairs = zip(values.tolist(), counts.tolist(), strict=True)
            rows.class_pixels.extend({"value": value, "pixels": count} for value, count in pairs)


def _stored_masks(frame: Frame, name: str | None) -> list[StoredImage]:
    feature = frame.record.get(name or "")
    if not feature:
        return []
    if frame.image.size is None:
        raise Undecodable("The image's size is not known.")
    return stored_masks(feature, frame.image.size)


def _describe_mask(mask: StoredImage, frame: Frame) -> Row:
    height, width = mask.shape[:2]
    image_width, image_height = frame.annotation.size
    sizes = {"width": width, "height": height, "image_width": image_width, "image_height": image_height}
    return {**sizes, "form": form_of(mask).value}


def _measure_region(region: Shape | None, box: Box | None, size: Size) -> Row:
    if region is None:
        return {}
    area = region.area()
    row: Row = {"kind": _KIND_NAMES[type(region)], "area": area, "area_share": area / (size[0] * size[1])}
    if isinstance(region, Polygon | RotatedBox):
        outline = outline_of(region)
        has_flat_part = any(is_flat(part) for part in outline.parts)
        row |= {"vertices": len(outline.vertices), "parts": len(outline.parts)}
        row |= {"has_flat_part": has_flat_part, "crosses_itself": _any_ring_crosses(outline)}
    bounds = region.bounds()
    if box is not None and bounds is not None:
        ours, theirs = sort_corners(np.array([box, bounds])).clip(0, np.tile(size, 2))
        row |= {"box_iou": float(iou(ours, theirs)), "box_gap": float(np.abs(ours - theirs).max())}
    return row


def _any_ring_crosses(outline: Polygon) -> bool:
    return crosses_itself(Polygon(tuple(ring for ring in outline.rings if not is_flat(ring))))
