"""Checks that a record can be read, and has the features that the others have."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from curator.arrays import NO_INTS, Array, Ints, Mask
from curator.audit.evidence import Evidence, baseline
from curator.audit.findings import Hits
from curator.dataset.columns import arrow, features
from curator.dataset.columns.annotations import features_read
from curator.dataset.columns.arrow import Table
from curator.document.query.rereading import omitted_rows
from curator.layouts import Layout
from curator.layouts.shapes import attributes
from curator.layouts.shapes.coordinates import POINT_STRIDES
from curator.layouts.shapes.polygons import PolygonCodec
from curator.messages import Kind

_NEARLY_ALL = 0.9
_SAMPLE = 50_000
_ABSENT = -1


class _ObjectList(NamedTuple):
    """A list with `stride` values for each object. Unless it is required, it may be empty."""

    stride: int
    required: bool


def damaged(evidence: Evidence) -> Iterator[Hits]:
    dataset = evidence.snapshot.dataset
    asked = evidence.asked
    table = evidence.whole.records
    yield from (Hits.of_dataset(f"{stretch}.") for stretch in dataset.damage)
    intact, sound = (arrow.numbers(table[name])[asked] for name in ("intact", "sound"))
    yield Hits.at(~intact, asked, "The record does not match its checksum.")
    foreign = np.flatnonzero(intact & ~sound)
    foreign = foreign[
        ~np.array(
            [_is_metadata_key(evidence.snapshot.key(number)) for number in asked[foreign].tolist()], bool
        )
    ]
    yield Hits.at(foreign, asked, "The bytes are not the message “{title}”.", title=dataset.message.title)
    for name in filter(dataset.message.is_unparsed, evidence.columns.feature_counts):
        is_present = _lengths(evidence, name) > _ABSENT
        yield Hits.at(
            is_present, evidence.numbers, "A part of the record does not parse: “{name}”.", name=name
        )


def _is_metadata_key(key: bytes | None) -> bool:
    """Say whether a key is a word such as `size` or `num-samples`, under which some writers keep a count."""
    return key is not None and not any(map(str.isdigit, key.decode("latin-1"))) and len(key) < 16


def missing(evidence: Evidence) -> Iterator[Hits]:
    image = features.shown_name(evidence.layout.image.feature)
    for name in _expected_features(evidence):
        absent = _lengths(evidence, name) <= (0 if name == image else _ABSENT)
        yield Hits.at(absent, evidence.numbers, "The record has no “{name}”.", name=name)
    if evidence.snapshot.dataset.message.needs_objects and evidence.layout.boxes:
        is_empty = _lengths(evidence, evidence.layout.boxes.features[0]) <= 0
        yield Hits.at(is_empty, evidence.numbers, "The record has no box, and its reader needs one.")


@baseline
def _expected_features(evidence: Evidence) -> list[str]:
    """Name the features that every record needs.

    Events are of many kinds, and a record with no objects needs none of their lists.
    """
    layout = evidence.layout
    record_counts = evidence.columns.feature_counts
    message = evidence.snapshot.dataset.message
    if message.holds_scalars:
        return []
    names = list(record_counts) if message.has_free_features else []
    read = features_read(layout)
    optional = {*attributes.list_names(layout, names), *_coordinate_lists(evidence)}
    shares = {name: record_counts[name] / len(evidence.columns) for name in names if name not in optional}
    usual = [name for name, share in shares.items() if share >= _NEARLY_ALL or (name in read and share > 0.5)]
    image = [features.shown_name(layout.image.feature)] if layout.has_image else []
    return list(dict.fromkeys(image + usual))


def _coordinate_lists(evidence: Evidence) -> list[str]:
    """Name the features of boxes and landmarks, unless every record has a slot for them."""
    specs = evidence.layout.boxes, evidence.layout.landmarks
    return [name for spec in specs if spec and not spec.single for name in spec.features]


def type_mismatch(evidence: Evidence) -> Iterator[Hits]:
    mixes_numbers = evidence.snapshot.dataset.message.has_one_number_type
    for name, usual in _usual_kinds(evidence).items():
        table = evidence.columns.feature(name)
        for kind, column in features.lists_by_kind(table, name).items():
            if kind is not usual and not (mixes_numbers and Kind.BYTES not in (kind, usual)):
                template = f"“{{name}}” is {kind}, and in most records it is {usual}."
                yield Hits.at(arrow.is_valid(column), arrow.numbers(table["record"]), template, name=name)


@baseline
def _usual_kinds(evidence: Evidence) -> dict[str, Kind]:
    columns = evidence.columns
    kinds = {name: features.lists_by_kind(columns.feature(name), name) for name in columns.feature_counts}
    return {name: next(iter(held)) for name, held in kinds.items() if held}


def not_finite(evidence: Evidence) -> Iterator[Hits]:
    """Find NaN and infinity, but not in the image. Lists that the columns leave out are read from records."""
    image = features.shown_name(evidence.layout.image.feature)
    cut_short: dict[str, Ints] = {}
    for name in evidence.columns.feature_counts:
        table = evidence.columns.feature(name)
        yield from _not_finite_in(evidence, table, name)
        numbers = NO_INTS if name == image else features.cut_short(table, name, [Kind.FLOAT])
        if len(numbers):
            cut_short[name] = numbers
    for name, table in omitted_rows(evidence.snapshot, cut_short, evidence.progress):
        yield from _not_finite_in(evidence, table, name)


def _not_finite_in(evidence: Evidence, table: Table, name: str) -> Iterator[Hits]:
    """Find NaN and infinity in one feature. In landmarks, NaN is how a point is left unlabelled."""
    column = features.lists_by_kind(table, name).get(Kind.FLOAT)
    if column is None:
        return
    values = arrow.numbers(pc.list_flatten(column))
    points = evidence.layout.landmarks
    of_points = points is not None and (name in points.features or "keypoint/" in name)
    bad = np.flatnonzero(np.isinf(values) if of_points else ~np.isfinite(values))
    if len(bad):
        rows = np.unique(arrow.list_lengths(column).cumsum().searchsorted(bad, "right"))
        yield Hits.at(rows, arrow.numbers(table["record"]), "“{name}” holds NaN or infinity.", name=name)


def misaligned(evidence: Evidence) -> Iterator[Hits]:
    """Find lists whose length does not suit the objects. Only a record's first such list is reported."""
    objects = _count_objects(evidence)
    reported = np.zeros(len(evidence.numbers), bool)
    expected = {
        name: (each.stride * objects, each.required) for name, each in _object_lists(evidence).items()
    }
    for name, (wanted, required) in (_fixed_lengths(evidence) | expected).items():
        lengths = _lengths(evidence, name).clip(0)
        wrong: Mask = (lengths != wanted) & ((lengths > 0) | required) & ~reported
        reported |= wrong
        template = "“{name}” has length {length}, where the record's objects need {wanted}."
        yield Hits.at(wrong, evidence.numbers, template, name=name, length=lengths, wanted=wanted)


def _fixed_lengths(evidence: Evidence) -> dict[str, tuple[Array, bool]]:
    """Return the lengths that a record's only box, and its only set of landmarks, must have."""
    layout = evidence.layout
    lengths = dict[str, int]()
    if layout.objects.per_image or evidence.snapshot.dataset.message.has_steps:
        return {}
    boxes = layout.boxes
    points = layout.landmarks
    if boxes and boxes.single and boxes.packing == "list":
        lengths |= dict.fromkeys(boxes.features, 4 // len(boxes.features))
    if points and points.single and points.count and points.packing == "list":
        length = {1: points.count * POINT_STRIDES[points.order], 2: points.count}.get(len(points.features), 1)
        lengths |= dict.fromkeys(points.features, length)
    return {name: (np.array(length), False) for name, length in lengths.items()}


def _count_objects(evidence: Evidence) -> Array:
    """Count each record's objects, by the median length of its lists of coordinates."""
    layout = evidence.layout
    known = attributes.known_lists(evidence.layout)
    for spec in (layout.boxes, layout.landmarks):
        if spec and spec.packing == "list" and spec.features[0] in known and not spec.single:
            counts = [_lengths(evidence, name).clip(0) // known[name].stride for name in spec.features[:3]]
            if len(counts) < 3:
                return np.asarray(counts[0])
            return np.asarray(np.clip(counts[0], np.minimum(*counts[1:]), np.maximum(*counts[1:])))
    if layout.boxes is None and (name := _list_of_outlines(layout)):
        stride = known[name].stride if name in known else 1
        return np.asarray(_lengths(evidence, name).clip(0) // stride)
    return arrow.numbers(evidence.columns.records["boxes"])


def _list_of_outlines(layout: Layout) -> str | None:
    """Name a list that counts the outlines. Where each vertex names its object, that of the classes does."""
    if layout.polygons:
        return layout.polygons.lengths or layout.class_features.label or layout.class_features.text
    return layout.rotated.features[0] if layout.rotated else None


@baseline
def _object_lists(evidence: Evidence) -> dict[str, _ObjectList]:
    """Find the lists of coordinates, and any other that nearly always has so many values an object."""
    layout = evidence.layout
    known = attributes.known_lists(evidence.layout)
    specs = filter(None, (layout.boxes, layout.landmarks))
    packed = {name for spec in specs if spec.packing != "list" for name in spec.features}
    boxes = layout.boxes.features if layout.boxes else ()
    classes = layout.class_features
    sample = slice(None, None, len(evidence.numbers) // _SAMPLE + 1)
    objects = _count_objects(evidence)[sample]
    lists = {}
    if layout.polygons:  # Objects have as many vertices as they like.
        packed.update(PolygonCodec(layout.polygons).vertex_features)
    names = [*known, *attributes.list_names(layout, evidence.columns.feature_counts)]
    for name in (name for name in dict.fromkeys(names) if name not in packed):
        ratios = (_lengths(evidence, name)[sample] / objects)[objects > 0]
        filled = ratios[ratios > 0]
        usually_filled = len(filled) >= _NEARLY_ALL * len(ratios) and len(filled) > 0
        if name in known and (name in _coordinate_lists(evidence) or name in classes):
            lists[name] = _ObjectList(
                known[name].stride, name in boxes or (name in classes and usually_filled)
            )
            continue
        stride = _agreed_stride(filled)
        if stride and (stride == 1 or name != layout.masks.instances):
            lists[name] = _ObjectList(stride, False)  # A mask of numbers is as long as its image is large.
    return lists


def _agreed_stride(ratios: Array) -> int:
    """Return the number of values to an object, if records agree on that; or else 0."""
    stride = int(np.median(ratios)) if len(ratios) else 0
    if not stride:
        return 0
    enough = 2 / 3 if stride == 1 else _NEARLY_ALL
    return stride if (ratios == stride).mean() >= enough else 0


def _lengths(evidence: Evidence, name: str) -> Array:
    column = features.column_or_none(evidence.columns.wide_feature(name), features.length_column(name))
    return np.full(len(evidence.numbers), _ABSENT) if column is None else arrow.numbers(column, _ABSENT)
