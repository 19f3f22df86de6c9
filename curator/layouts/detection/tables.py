"""Tables, as Hugging Face `datasets` writes them. They name their classes, but not their box convention."""

from dataclasses import replace
from typing import NamedTuple, cast, get_args

import numpy as np

from curator.arrays import Array
from curator.layouts.detection import boxes, image
from curator.layouts.detection.sample import Sample
from curator.layouts.feature_names import words
from curator.layouts.layout import BoxSpec, Convention, ImageSpec, Layout, Units
from curator.layouts.shapes import areas
from curator.layouts.shapes.box_conventions import CONVENTIONS, to_corners

_CANDIDATES: tuple[Convention, ...] = ("xyxy", "xywh", "cxcywh", "yxyx")
"""The likelier come first. Widths that all exceed their x are rare, so such values mean corners."""
_CLOSE_SHARE = 0.05
_CONVINCING_SHARE = 0.8
_MARGIN = 0.02
"""How far past its image's edge a box may reach, and how far from its stored area it may be."""


class _Reading(NamedTuple):
    """How the sample's boxes fare in one convention. Each figure is a share of them."""

    convention: Convention
    inverted: float
    outside: float
    matching_area: float

    @property
    def misfit(self) -> float:
        return self.inverted + self.outside


def find_image(sample: Sample) -> ImageSpec:
    """Find the column that holds images. One that only names files or URLs is never followed unasked."""
    trial = sample.with_more([])
    spec = image.find_image(trial, ImageSpec())
    if spec.encoding != "path":
        sample.evidence += trial.evidence
        return spec
    sample.note(f"“{spec.feature}” names images that are not in the table. Curator does not fetch them.")
    return ImageSpec(height=spec.height, width=spec.width)


class BoxFinder:
    """Finds a table's boxes, and remembers whether their convention is a guess."""

    def __init__(self) -> None:
        self.is_guess = False

    def find(self, sample: Sample, layout: Layout) -> BoxSpec | None:
        """Find the boxes by their name, and take their convention from the best evidence that there is."""
        if stated := _stated_spec(sample):
            return stated
        trial = sample.with_more([])
        spec = boxes.find_boxes(trial, layout)
        if spec is None or len(spec.features) > 1 or spec.convention in words(spec.features[0]):
            sample.evidence += trial.evidence
            return spec
        rows, sizes = boxes.stored_boxes(sample, layout, spec)
        sample.note(
            f"“{spec.features[0]}” holds boxes, by its name. The table does not say how they are meant."
        )
        if not len(rows):
            self.is_guess = True
            sample.note(f"The first rows have none, so {CONVENTIONS['xywh'].title} in pixels is a guess.")
            return replace(spec, convention="xywh", units="pixels")
        readings = [
            _read(sample, layout, replace(spec, convention=each), rows, sizes) for each in _CANDIDATES
        ]
        best, *rivals = _plausible(readings)
        self.is_guess = bool(rivals) or best.misfit > 1 - _CONVINCING_SHARE
        for reading in readings:
            sample.note(_describe(reading, len(rows), has_areas=any(each.matching_area for each in readings)))
        verdict = f"{CONVENTIONS[best.convention].title} in {spec.units}"
        if self.is_guess:
            sample.note(f"So {verdict} is a guess. If the boxes miss their objects, change the convention.")
        else:
            sample.note(f"So they are {verdict}.")
        return replace(spec, convention=best.convention)


def _stated_spec(sample: Sample) -> BoxSpec | None:
    for name, (convention, units) in sample.message.stated_boxes.items():
        if name in sample.kinds and convention in CONVENTIONS and units in get_args(Units):
            spec = BoxSpec((name,), cast(Units, units), convention=convention)
            sample.note(f"The table states that “{name}” holds {CONVENTIONS[convention].title} in {units}.")
            return spec
    return None


def _read(sample: Sample, layout: Layout, spec: BoxSpec, rows: Array, sizes: Array) -> _Reading:
    limits = np.nan_to_num(sizes, nan=1.0 if spec.units == "fractions" else np.inf)
    scale = np.where(np.isinf(limits), 1.0, limits)
    corners = to_corners(spec, rows, scale)
    is_inverted = (corners[:, 2:] <= corners[:, :2]).any(axis=1)
    is_outside = ((corners[:, :2] < -_MARGIN * scale) | (corners[:, 2:] > (1 + _MARGIN) * limits)).any(axis=1)
    matching = _share_matching_area(sample, replace(layout, boxes=spec))
    return _Reading(spec.convention, is_inverted.mean(), (is_outside & ~is_inverted).mean(), matching)


def _share_matching_area(sample: Sample, layout: Layout) -> float:
    """Return the share of boxes whose stored area, in pixels or as a fraction of the image, is their own."""
    matches: list[bool] = []
    for frame in sample.frames(layout):
        corners = frame.annotation.boxes
        own = (corners[:, 2:] - corners[:, :2]).clip(0).prod(axis=1)
        for name in areas.area_names(layout, frame.record, len(corners))[:1]:
            stored = frame.record[name].values.astype(np.float64)
            unit = np.where(stored < 1, np.prod(frame.annotation.size), 1)
            matches += ((own > 0) & np.isclose(stored * unit, own, rtol=_MARGIN, atol=1)).tolist()
    return float(np.mean(matches)) if matches else 0.0


def _plausible(readings: list[_Reading]) -> list[_Reading]:
    """Keep the readings that the stored areas and the images' edges do not rule out, the best first."""
    if by_area := [each for each in readings if each.matching_area >= _CONVINCING_SHARE]:
        readings = by_area
    least = min(each.misfit for each in readings)
    return sorted(
        (each for each in readings if each.misfit <= least + _CLOSE_SHARE), key=lambda each: each.misfit
    )


def _describe(reading: _Reading, count: int, has_areas: bool) -> str:
    facts = [
        f"{round(reading.inverted * count):,} of {count:,} have no size",
        f"{round(reading.outside * count):,} leave the image",
    ]
    if has_areas:
        facts.append(f"{reading.matching_area:.0%} match their stored area")
    return f"As {CONVENTIONS[reading.convention].title}: {', '.join(facts)}."


def with_stated_classes(sample: Sample, layout: Layout) -> Layout:
    """Take a column with class names for the label or the boxes' classes, if no name has given those away."""
    stated = [name for name in sample.stated_classes if name in sample.numeric]
    prefix = layout.objects.prefix
    of_objects = [name for name in stated if prefix and name.startswith(prefix)]
    if layout.boxes and not layout.boxes.label and of_objects:
        layout = replace(layout, boxes=replace(layout.boxes, label=of_objects[0]))
    taken = {*of_objects, *layout.class_features}
    of_rows = [name for name in stated if name not in taken and sample.lengths(name) == {1}]
    if of_rows and layout.label.feature not in stated:
        sample.note(f"“{of_rows[0]}” is the label, because the table names its classes.")
        layout = replace(layout, label=replace(layout.label, feature=of_rows[0], text=None))
    return layout


def with_title(layout: Layout, is_guess: bool) -> Layout:
    """Name the convention of the boxes in the title, which is always on screen."""
    if layout.boxes is None:
        return layout
    return replace(layout, title=f"Boxes as {layout.boxes.convention}{' (guessed)' if is_guess else ''}")
