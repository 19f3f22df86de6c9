"""Checks of polygons, masks and rotated boxes."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from curator.arrays import Array, Mask
from curator.audit.checks.boxes import padding
from curator.audit.checks.classes import knows_every_class
from curator.audit.checks.thresholds import Threshold, tunable
from curator.audit.evidence import Evidence, baseline, memoised
from curator.audit.findings import Hits
from curator.audit.shape_evidence import SHAPES
from curator.dataset.columns import arrow
from curator.dataset.columns.arrow import Table
from curator.dataset.figures import ShapeFigures
from curator.document import Snapshot
from curator.layouts.mask_classes import mask_value_names
from curator.layouts.shapes.mask_forms import MaskForm

_ROUNDING_PIXELS = 2
"""Tools fill an outline in different ways, so that a box may be this far from a small shape."""


def unreadable(evidence: Evidence) -> Iterator[Hits]:
    problems = _figures(evidence).problems
    yield _hits(problems, np.ones(len(problems), bool), "{reason}")


def mask_size(evidence: Evidence) -> Iterator[Hits]:
    for masks, subject in _masks(evidence):
        sides = ("width", "height", "image_width", "image_height")
        width, height, image_width, image_height = (arrow.numbers(masks[side]) for side in sides)
        is_in_proportion = np.abs(width * image_height - height * image_width) <= image_width + image_height
        yield _hits(
            masks,
            (width != image_width) | (height != image_height),
            subject + " is {width}×{height}, and the image is {image_width}×{image_height}.",
            is_in_proportion=is_in_proportion,
        )


def mask_not_grey(evidence: Evidence) -> Iterator[Hits]:
    """Find masks that a decoder of images gives as colours. In an annotation set, a palette is usual."""
    if evidence.snapshot.dataset.imported:
        return
    for masks, subject in _masks(evidence):
        has_palette = _equals(masks, "form", MaskForm.PALETTE)
        yield _hits(masks, has_palette, subject + " has a palette, so it is decoded as colours.")
        is_coloured = ~has_palette & ~_equals(masks, "form", MaskForm.PLAIN)
        yield _hits(masks, is_coloured, subject + " holds colours, and not numbers.")


def mask_value_unknown(evidence: Evidence) -> Iterator[Hits]:
    if why_values_are_not_judged(evidence.snapshot):
        return
    table = _figures(evidence).class_pixels
    is_known = np.isin(arrow.numbers(table["value"]), list(mask_value_names(evidence.layout)))
    yield _hits(
        table, ~is_known, "The class mask has the value {value}, which is no class. Pixels: {pixels:,}."
    )
    (_, _), (class_masks, _) = _masks(evidence)
    yield _hits(
        class_masks,
        _equals(class_masks, "form", MaskForm.COLOURS),
        "The class mask has colours that are not Pascal VOC's, so its classes are not known.",
    )


def why_values_are_not_judged(snapshot: Snapshot) -> str:
    """Say what keeps the values of class masks from being held against the label map, if anything does."""
    if not snapshot.layout.masks.classes:
        return "there are no class masks"
    if snapshot.layout.masks.panoptic:
        return "panoptic masks do not number their classes as the label map does"
    if not (snapshot.layout.class_names and knows_every_class(snapshot)):
        return "there is no label map"
    return ""


def mask_empty(evidence: Evidence) -> Iterator[Hits]:
    """Find masks with nothing in them. In an annotation set, a blank one stands for an object without any."""
    (of_objects, _), (of_classes, _) = _masks(evidence)
    if not evidence.snapshot.dataset.imported:
        yield _hits(of_objects, _holds(of_objects, "is_empty"), "The mask of object {object} has no pixels.")
    yield _hits(of_classes, _holds(of_classes, "is_empty"), "The class mask has only the ignore value.")


@tunable(share=Threshold(0.9, 0.1, 1, "Every object is expected to have a shape if this share of them do"))
def missing(evidence: Evidence, share: float) -> Iterator[Hits]:
    """Find the objects that have only a box, among others that nearly all have a shape."""
    if _share_with_shapes(evidence) >= share:
        yield evidence.boxes.hits(
            _lack_shapes(evidence), "Object {object} has a box, but no outline or mask."
        )


@baseline
def _share_with_shapes(evidence: Evidence) -> float:
    shaped = np.count_nonzero(arrow.is_valid(_figures(evidence).objects["kind"]))
    count = np.count_nonzero(~padding(evidence)) if shaped else 0
    return float(shaped / count) if count else 0


def _lack_shapes(evidence: Evidence) -> Mask:
    """Say which boxes have no shape, apart from those that `unreadable` and `mask_empty` report."""
    figures = _figures(evidence)
    boxes = evidence.boxes
    keys = ["record", "frame", "object"]
    accounted = figures.objects.filter(pc.is_valid(figures.objects["kind"])).select(keys)
    if not evidence.snapshot.dataset.imported:
        accounted = pa.concat_tables([accounted, figures.masks.select(keys)])
    rows = pa.table({"record": boxes.records, **boxes.within}).select(keys).cast(accounted.schema)
    bare = rows.append_column("row", [np.arange(len(rows))]).join(accounted, keys, join_type="left anti")
    is_bare = np.isin(np.arange(len(rows)), arrow.numbers(bare["row"]))
    return is_bare & ~padding(evidence) & ~np.isin(boxes.records, arrow.numbers(figures.problems["record"]))


@tunable(iou=Threshold(0.8, 0.1, 1, "A box does not fit below this IoU with the bounds of its shape"))
def box_mismatch(evidence: Evidence, iou: float) -> Iterator[Hits]:
    objects = _figures(evidence).objects
    overlaps = arrow.numbers(objects["box_iou"], 1.0)
    yield _hits(
        objects,
        (overlaps < iou) & (arrow.numbers(objects["box_gap"]) > _ROUNDING_PIXELS),
        "Box {object} does not fit its shape: an edge is off by {box_gap:.0f} pixels.",
        score=1 - overlaps,
    )


def outline_crossing(evidence: Evidence) -> Iterator[Hits]:
    objects = _figures(evidence).objects
    template = "The outline of object {object} crosses or touches itself."
    yield _hits(objects, _holds(objects, "crosses_itself"), template)


def outline_empty(evidence: Evidence) -> Iterator[Hits]:
    objects = _figures(evidence).objects
    template = "The outline of object {object} has a part that encloses nothing."
    yield _hits(objects, _holds(objects, "has_flat_part"), template)


@memoised
def _figures(evidence: Evidence) -> ShapeFigures:
    """Select the figures to judge. Images in several features share their shapes, which are judged once."""

    def to_judge(table: Table) -> Table:
        if not len(table):
            return table
        is_asked = np.isin(arrow.numbers(table["record"]), evidence.numbers)
        is_repeat = (arrow.numbers(table["frame"]) > 0) & bool(evidence.layout.image.others)
        return table.filter(is_asked & ~is_repeat)

    return ShapeFigures(*map(to_judge, evidence.provided[SHAPES].figures))


@memoised
def _masks(evidence: Evidence) -> list[tuple[Table, str]]:
    """Return the objects' masks and then the class masks, each with the way in which a message begins."""
    masks = _figures(evidence).masks
    is_of_object = pa.array(arrow.is_valid(masks["object"]), pa.bool_())
    of_classes = masks.filter(pc.invert(is_of_object)).drop_columns("object")
    return [(masks.filter(is_of_object), "The mask of object {object}"), (of_classes, "The class mask")]


def _holds(table: Table, column: str) -> Array:
    return arrow.numbers(table[column], False)


def _equals(table: Table, column: str, text: str) -> Array:
    return arrow.numbers(pc.equal(table[column], str(text)), False)


def _hits(table: Table, where: Array, template: str, **more: ArrayLike) -> Hits:
    """Make findings of some rows of a table. The template may name its columns."""
    names = [name for name in table.column_names if name in ("frame", "object") or f"{{{name}" in template]
    columns = {name: table[name].to_numpy() for name in names}
    return Hits.at(where, arrow.numbers(table["record"]), template, **columns, **more)
