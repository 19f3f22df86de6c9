"""Which features are boxes, and in which convention and units."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from curator.arrays import Array
from curator.layouts.detection.sample import Sample
from curator.layouts.feature_names import vocabulary, words
from curator.layouts.layout import BoxSpec, Convention, Layout, Units
from curator.layouts.markers import (
    LAYOUT_MARKERS,
)
from curator.layouts.shapes import box_conventions
from curator.layouts.shapes.coordinates import CoordinateStore, box_index
from curator.messages import Kind

_SPELLINGS = (
    (r"(?:x_?mins?|min_?xs?)", "xmin"),
    (r"(?:y_?mins?|min_?ys?)", "ymin"),
    (r"(?:x_?max(?:e?s)?|max_?xs?)", "xmax"),
    (r"(?:y_?max(?:e?s)?|max_?ys?)", "ymax"),
    (r"(?:cent(?:er|re)_?([xy])|([xy])_?(?:cent(?:er|re)|c))", r"c\1\2"),
    (r"([xy])_(\d)(?:_s)?", r"\1\2"),
    (r"(?:(?:tl|top_?left|start)_?([xy])|([xy])_?(?:tl|top_?left|start|left|top))", r"\1\2min"),
    (r"(?:(?:br|bottom_?right|end)_?([xy])|([xy])_?(?:br|bottom_?right|end|right|bottom))", r"\1\2max"),
    (r"(left|top|right|bottom|[xywh]|c[xy])s", r"\1"),
    (r"widths?", "w"),
    (r"heights?", "h"),
)
_ROLES: tuple[tuple[Convention, tuple[str, ...]], ...] = (
    ("xyxy", ("xmin", "ymin", "xmax", "ymax")),
    ("xyxy", ("left", "top", "right", "bottom")),
    ("xyxy", ("x0", "y0", "x1", "y1")),
    ("xyxy", ("x1", "y1", "x2", "y2")),
    ("cxcywh", ("cx", "cy", "w", "h")),
    ("xywh", ("xmin", "ymin", "w", "h")),
    ("xywh", ("left", "top", "w", "h")),
    ("xywh", ("x", "y", "w", "h")),
)
_BOX_WORDS = vocabulary(
    "bbox bboxes bboxs box boxes bndbox boundingbox boundingboxes roi rois rect rects rectangle bbx bb"
)
_NOT_BOX_WORDS = vocabulary("label labels class classes num count score scores id ids area text names")
_EDGE_WORDS = vocabulary("occluded occlusion truncated truncation pad padding margin border")
"""Things other than boxes that have a left, top, right and bottom."""
_PLURAL_WORDS = vocabulary("object objects boxes bboxes boundingboxes rois rects faces xmins xs lefts")
_Y_FIRST_NAMES = ("objects/bbox", "faces/bbox", "groundtruth_boxes", "detection_boxes")
_GUESSES: tuple[Convention, ...] = ("xyxy", "yxyx", "xywh", "cxcywh")
LARGEST_FRACTION = 2.0
_LEAST_FIT = 0.3
_CLOSE_FIT = 0.05
ROI_LAYOUTS = ("mtcnn", "roi-pixels", "roi-fractions")


def stored_boxes(sample: Sample, layout: Layout, spec: BoxSpec) -> tuple[Array, Array]:
    """The sample's boxes as stored, without placeholders, and each one's image size (NaN if unknown)."""
    rows = [np.empty((0, 4))]
    sizes = [np.empty((0, 2))]
    for frame in sample.frames(replace(layout, boxes=spec)):
        store = CoordinateStore(frame.record, spec)
        stored = store.values[box_index(spec, store)]
        stored = stored[np.isfinite(stored).all(axis=1) & (stored != stored[:, :1]).any(axis=1)]
        if len(stored):
            rows.append(stored)
            sizes.append(np.tile(frame.image.size or (np.nan, np.nan), (len(stored), 1)))
    return np.concatenate(rows), np.concatenate(sizes)


def units_of(rows: Array, otherwise: Units) -> Units:
    """Judge whether rows of coordinates are pixels or fractions.

    The median decides, so that one wrong record is a finding and not a different layout.
    """
    if not len(rows):
        return otherwise
    return "pixels" if np.median(np.abs(rows).max(axis=1)) > LARGEST_FRACTION else "fractions"


def with_units(sample: Sample, layout: Layout, spec: BoxSpec) -> BoxSpec:
    """The boxes' spec, with the units that the sample's values suggest."""
    rows, _ = stored_boxes(sample, layout, spec)
    units = units_of(rows, spec.units)
    if len(rows):
        relation = "above" if units == "pixels" else "at most"
        sample.note(f"Most box values are {relation} 2, so they are {units}.")
    return replace(spec, units=units)


def find_boxes(sample: Sample, layout: Layout) -> BoxSpec | None:
    """Find features that are named like boxes, and whose values fit the images in some convention."""
    for spec, conventions_to_try in [*_four_list_candidates(sample, layout), *_one_list_candidates(sample)]:
        rows, sizes = stored_boxes(sample, layout, spec)
        are_integers = sample.kinds[spec.features[0]] is Kind.INT
        spec = replace(spec, units=units_of(rows, "pixels" if are_integers else "fractions"))
        fits = convention_fits(spec, rows, sizes, conventions_to_try)
        best = best_convention(fits)
        if fits[best] >= _LEAST_FIT and (len(rows) or _is_blank(sample, spec)):
            rivals = [each for each, fit in fits.items() if each != best and fit >= fits[best] - _CLOSE_FIT]
            spec = replace(spec, convention=best, single=is_single(sample, layout, spec))
            sample.note(_describe_choice(spec, rivals))
            return spec
    return None


def convention_fits(
    spec: BoxSpec, rows: Array, sizes: Array, candidates: tuple[Convention, ...] = _GUESSES
) -> dict[Convention, float]:
    """How well the stored boxes fit their images in each convention, from 0 to 1."""
    return {each: _measure_fit(replace(spec, convention=each), rows, sizes) for each in candidates}


def best_convention(fits: dict[Convention, float]) -> Convention:
    """The first of the conventions that fit about as well as the best."""
    return next(each for each, fit in fits.items() if fit >= max(fits.values()) - _CLOSE_FIT)


def _describe_choice(spec: BoxSpec, rivals: list[Convention]) -> str:
    names = ", ".join(f"“{name}”" for name in spec.features)
    reason = (
        f"Boxes, by name: {names}, as {box_conventions.CONVENTIONS[spec.convention].title} in {spec.units}."
    )
    if rivals:
        reason += f" The values would also fit {box_conventions.CONVENTIONS[rivals[0]].title}."
    return reason


def _is_blank(sample: Sample, spec: BoxSpec) -> bool:
    """Whether the features hold only empty lists and zeros, and so may still be a place for boxes."""
    return not any(CoordinateStore(record, spec).values.any() for record in sample.records)


def is_single(sample: Sample, layout: Layout, spec: BoxSpec) -> bool:
    """Whether every record has exactly one box, under a name that does not suggest several."""
    name = spec.features[0]
    if _PLURAL_WORDS.intersection(words(name)) or any(feature.steps for feature in sample.features(name)):
        return False
    return all(len(box_index(spec, CoordinateStore(record, spec))) == 1 for record in sample.records)


def _measure_fit(spec: BoxSpec, rows: Array, sizes: Array) -> float:
    """How well the boxes fit: half for having an area, and half for lying inside their images."""
    if not len(rows):
        return 0.5
    known = np.nan_to_num(sizes, nan=1.0 if spec.units == "fractions" else np.inf)
    scale = np.where(np.isinf(known), 1.0, known)
    corners = box_conventions.to_corners(spec, rows, scale)
    has_area = (corners[:, 2:] > corners[:, :2]).all(axis=1)
    inside = (corners[:, :2] >= -0.02 * scale).all(axis=1) & (corners[:, 2:] <= 1.02 * known).all(axis=1)
    return float(has_area.mean() + (has_area & inside).mean()) / 2


def _normalise_name(name: str) -> str:
    """Spell a name's coordinate words in one way, so that `minX` and `x_mins` become `_xmin_`."""
    text = "_".join(words(name))
    for pattern, replacement in _SPELLINGS:
        text = re.sub(f"(?<![^_]){pattern}(?![^_])", replacement, text)
    return f"_{text}_"


def _four_list_candidates(sample: Sample, layout: Layout) -> list[tuple[BoxSpec, tuple[Convention, ...]]]:
    """Sets of four features that are named like a box's coordinates, with their conventions."""
    by_spelling = {
        _normalise_name(name): name for name in sample.numeric if _EDGE_WORDS.isdisjoint(words(name))
    }
    found: list[tuple[BoxSpec, tuple[Convention, ...]]] = []
    for convention, roles in _ROLES:
        for spelling in by_spelling:
            before, marker, after = spelling.rpartition(f"_{roles[0]}_")
            names = [by_spelling.get(f"{before}_{role}_{after}", "") for role in roles]
            digit = roles[0][-1]  # With a third x, as in x1, x2, x3, they are points and not corners.
            are_points = digit.isdigit() and f"{before}_x{int(digit) + 2}_{after}" in by_spelling
            if marker and all(names) and not are_points and not _is_image_width(sample, layout, names[2]):
                may_be_centre = ("cxcywh",) if roles[0] == "x" else ()
                found.append((BoxSpec(tuple(names)), (convention, *may_be_centre)))
    return found


def _is_image_width(sample: Sample, layout: Layout, name: str) -> bool:
    if name != layout.image.width:
        return False
    images = [frame.image for frame in sample.frames(layout)]
    return all(each.size and each.size[0] == each.stated_shape[1] for each in images)


def _one_list_candidates(sample: Sample) -> list[tuple[BoxSpec, tuple[Convention, ...]]]:
    """Features that are named like boxes and hold fours, with the conventions to try."""
    found: list[tuple[BoxSpec, tuple[Convention, ...]]] = []
    for name in sample.kinds:
        name_words = words(name)
        if _BOX_WORDS.isdisjoint(name_words) or name_words[-1] in _NOT_BOX_WORDS:
            continue
        spec = BoxSpec((name,), packing=sample.packing(name))
        lengths = {len(CoordinateStore(record, spec).values) for record in sample.records}
        if all(length % 4 == 0 for length in lengths) and (any(lengths) or name in sample.numeric):
            stated = tuple(each for each in box_conventions.CONVENTIONS if each in name_words)
            likely: tuple[Convention, ...] = ("yxyx",) if name in _Y_FIRST_NAMES else ()
            found.append((spec, stated or (*likely, *_GUESSES)))
    return found


class StatedLayout(NamedTuple):
    """A layout's name, and the marker feature that gave it."""

    name: str
    marker: str


def stated_layout(sample: Sample) -> StatedLayout | None:
    """Which meaning of `image/roi` the records themselves state, if any."""
    for marker in LAYOUT_MARKERS:
        name = sample.text(marker)
        if name in ROI_LAYOUTS:
            return StatedLayout(name, marker)
    return None


def roi_layout_name(sample: Sample, layout: Layout) -> str:
    """Tell from its values which of its three meanings `image/roi` has. `layout` has the image."""
    rows, _ = stored_boxes(sample, layout, BoxSpec(("image/roi",)))
    is_crop = layout.image.encoding == "raw" and not layout.image.height and not layout.image.shape
    if not len(rows):
        labels = {feature.values[0] for feature in sample.features("image/label") if feature.is_numeric}
        if is_crop or -2 in labels:
            sample.note("“image/roi” holds only zeros here, beside the crops and labels that MTCNN uses.")
            return "mtcnn"
        points = [np.nan_to_num(f.values).max() for f in sample.features("image/landmark") if f.is_numeric]
        extents = np.array([largest for largest in points if largest]).reshape(-1, 1)
        return f"roi-{units_of(extents, 'fractions')}"
    if units_of(rows, "fractions") == "pixels":
        sample.note("Most values of “image/roi” are above 2, so they are corners in pixels.")
        return "roi-pixels"
    if are_corners(rows):
        share = f"{_ordered_share(rows):.0%} of the values of “image/roi”"
        sample.note(f"{share} are ordered as corners, in fractions of the image.")
        return "roi-fractions"
    sample.note("The values of “image/roi” lie around zero and are not corners, so they are MTCNN's offsets.")
    return "mtcnn"


def are_corners(rows: Array) -> bool:
    """Tell whether rows of four fractions are corners, and not MTCNN's offsets."""
    near_origin = np.median(rows[:, 2:]) < 0.25 and (rows < 0).any(axis=1).mean() >= 0.5
    return _ordered_share(rows) >= 0.8 and not near_origin


def _ordered_share(rows: Array) -> float:
    return float((rows[:, 2:] > rows[:, :2]).all(axis=1).mean())
