"""Which features are landmarks. Name and shape must both fit: two floats named `pose` are no point."""

import re
from dataclasses import replace

import numpy as np

from curator.arrays import Array
from curator.errors import CuratorError
from curator.layouts.detection.boxes import units_of
from curator.layouts.detection.sample import Sample
from curator.layouts.feature_names import vocabulary, words
from curator.layouts.layout import LandmarkSpec, Layout
from curator.layouts.markers import (
    SKELETON_DEFINITION_MARKER,
    SKELETON_GUESS_MARKER,
    SKELETON_MARKER,
)
from curator.layouts.shapes.coordinates import CoordinateStore, box_index, point_index
from curator.layouts.skeletons import Skeleton, is_built_in, skeleton_for, skeletons
from curator.layouts.stated_skeletons import are_names, read_definition, stated_skeleton
from curator.messages import Kind

_POINT_WORDS = vocabulary(
    "landmark landmarks keypoint keypoints marks point points joint joints "
    "pts kp kps kpt kpts lm lms lmk lmks ldmk ldmks"
)
_PART_WORDS = vocabulary(
    "eye lefteye righteye nose mouth leftmouth rightmouth ear shoulder elbow wrist hip knee ankle"
)
_VISIBILITY_WORDS = vocabulary("visibility visibilities visible vis v")
_OTHER_WORDS = _VISIBILITY_WORDS | vocabulary(
    "x y xs ys z occ occluded num count text names weights score scores cloud mask valid id ids"
)
_FACE_ORDER = ("lefteye", "righteye", "nose", "leftmouth", "rightmouth")


def find_landmarks(sample: Sample, layout: Layout) -> LandmarkSpec | None:
    """Find features that are named and shaped like landmarks, and work out how they are stored."""
    others = [name for name in sample.kinds if name != layout.image.feature]
    named = [name for name in others if _POINT_WORDS.intersection(words(name))]
    parts = [name for name in sample.numeric if _PART_WORDS.intersection(words(name))]
    spec = (
        _find_xy_features(sample, named) or _find_one_list(sample, named) or _find_xy_features(sample, parts)
    )
    if spec is None:
        return None
    flags = [name for name in sample.numeric if _VISIBILITY_WORDS & set(words(name))]
    spec = measure_landmarks(
        sample, layout, replace(spec, visibility=next(iter(flags), None)), trust_units=False
    )
    if spec.visibility and any(length % max(spec.count, 1) for length in sample.lengths(spec.visibility)):
        spec = replace(spec, visibility=None)
    spec = replace(spec, two_states=_has_two_states(sample, spec))
    stepped = any(feature.steps for feature in sample.features(spec.features[0]))
    always_one = all(
        len(point_index(spec, CoordinateStore(record, spec), 0)) == 1 for record in sample.records
    )
    spec = replace(spec, single=always_one and not stepped and (layout.boxes is None or layout.boxes.single))
    sample.note(
        f"Landmarks, by name: “{spec.features[0]}”, {spec.count or 'any number of'} points in {spec.units}."
    )
    return spec


def measure_landmarks(sample: Sample, layout: Layout, spec: LandmarkSpec, trust_units: bool) -> LandmarkSpec:
    """The spec, with the count, skeleton, order and units that the sample shows."""
    counts = []
    stored = []
    for frame in sample.frames(layout):
        boxes = (
            len(box_index(layout.boxes, CoordinateStore(frame.record, layout.boxes))) if layout.boxes else 0
        )
        store = CoordinateStore(frame.record, spec)
        sets = store.values[point_index(replace(spec, count=0), store, boxes)][..., :2]
        counts += [sets.shape[1]] if sets.size else []
        stored += [points for points in sets if np.nan_to_num(points - spec.placeholder).any()]
    defined = _defined_skeletons(sample)
    marked = defined[0] if defined else skeletons().get(sample.text(SKELETON_MARKER) or "")
    expected = len(marked.points) if marked else spec.count
    count = _usual_count(counts) if counts else expected
    spec = _with_skeleton(sample, replace(spec, count=count), defined, marked)
    faces = np.array([points for points in stored if len(points) == 5])
    if len(faces) and len(spec.features) == 1 and spec.order == "xy":
        planar = faces.reshape(-1, 2, 5).transpose(0, 2, 1)
        if _face_likeness(planar) > max(_face_likeness(faces), 0.9):
            sample.note("The landmarks form faces only when read as five x values and then five y values.")
            spec = replace(spec, order="planar")
    extents = np.array([[np.abs(np.nan_to_num(points)).max()] for points in stored]).reshape(-1, 1)
    return spec if trust_units else replace(spec, units=units_of(extents, (layout.boxes or spec).units))


def _defined_skeletons(sample: Sample) -> tuple[Skeleton, ...]:
    text = sample.marker(SKELETON_DEFINITION_MARKER)
    try:
        return read_definition(text) if text else ()
    except CuratorError as error:
        sample.note(f"“{SKELETON_DEFINITION_MARKER}” was passed over: {error}")
        return ()


def _with_skeleton(
    sample: Sample, spec: LandmarkSpec, defined: tuple[Skeleton, ...], marked: Skeleton | None
) -> LandmarkSpec:
    """Take the skeleton from the records' definition, point names or marker, and only then from the count."""
    if defined and len(defined[0].points) <= spec.count:
        return replace(spec, skeleton=defined[0].name, stated=defined)
    names = _point_names(sample, spec)
    if are_names(names) and not (marked and marked.points == names):
        named = stated_skeleton(names)
        return replace(spec, skeleton=named.name, stated=() if is_built_in(named) else (named,))
    preferred = marked.name if marked else spec.skeleton
    name = skeleton_for(spec.count, preferred)
    is_guessed = name is not None and (name != preferred or sample.marker(SKELETON_GUESS_MARKER) is not None)
    if is_guessed:
        sample.note(f"The skeleton “{name}” is a guess from the number of points, {spec.count}.")
    return replace(spec, skeleton=name, guessed_skeleton=name if is_guessed else None)


def _point_names(sample: Sample, spec: LandmarkSpec) -> tuple[str, ...]:
    """Read the names that lie beside the points, if every object gives the same."""
    feature_name = f"{spec.features[0].rpartition('/')[0]}/text"
    if not spec.count or sample.kinds.get(feature_name) is not Kind.BYTES:
        return ()
    lists = [feature.values for feature in sample.features(feature_name)]
    sets = {tuple(each[at : at + spec.count]) for each in lists for at in range(0, len(each), spec.count)}
    names = sets.pop() if len(sets) == 1 else ()
    return tuple(name.decode(errors="replace") for name in names) if len(set(names)) == spec.count else ()


def _has_two_states(sample: Sample, spec: LandmarkSpec) -> bool:
    if spec.order == "xyv":
        flags = [CoordinateStore(record, spec).values[2::3] for record in sample.records]
    elif spec.visibility and not spec.visibility.startswith("image/object/"):
        flags = [feature.values for feature in sample.features(spec.visibility)]
    else:
        return False
    return bool(np.concatenate([[0], *flags]).max() == 1)


def _usual_count(counts: list[int]) -> int:
    """The commonest count; or their common divisor, where records hold several sets and no boxes."""
    divisor = int(np.gcd.reduce(counts))
    commonest = max(set(counts), key=counts.count)
    share = counts.count(commonest) / len(counts)
    if divisor > 2 and (divisor in counts or share < 0.8):
        return divisor
    return commonest if share > 0.5 else 0


def _face_likeness(faces: Array) -> float:
    """The share of tests that sets of five points pass for eyes, nose and mouth lying as in a face."""
    x = faces[..., 0].T
    y = faces[..., 1].T
    return float(np.mean([x[0] < x[1], x[3] < x[4], y[0] < y[2], y[1] < y[2], y[2] < y[3], y[2] < y[4]]))


def _find_xy_features(sample: Sample, named: list[str]) -> LandmarkSpec | None:
    """Find an x list and a y list, or an x and a y for each point."""
    by_words = {tuple(words(name)): name for name in named if name in sample.numeric}
    pairs = []
    for key, name in by_words.items():
        twin = tuple({"x": "y", "xs": "ys"}.get(word, word) for word in key)
        if twin != key and twin in by_words:
            pairs.append((name, by_words[twin]))
    if len(pairs) > 1 and len({frozenset(sample.lengths(x)) for x, _ in pairs}) == 1:
        pairs.sort(key=lambda pair: _point_order(pair[0]))
        return LandmarkSpec(tuple(name for pair in pairs for name in pair))
    return LandmarkSpec(pairs[0]) if pairs else None


def _point_order(name: str) -> tuple[int, list[int], str]:
    joined = re.sub("(eye|mouth)(left|right)", r"\2\1", "".join(words(name)))
    place = next((place for place, point in enumerate(_FACE_ORDER) if point in joined), len(_FACE_ORDER))
    return place, [int(word) for word in words(name) if word.isdigit()], name


def _find_one_list(sample: Sample, named: list[str]) -> LandmarkSpec | None:
    """Find one list of points, and whether each has a visibility or a z."""
    for name in sorted(named, key=lambda name: ("3" in words(name), "origin" in words(name), name)):
        if _OTHER_WORDS & set(words(name)) or sample.kinds[name] is Kind.NONE:
            continue
        spec = LandmarkSpec((name,), packing=sample.packing(name))
        every = (CoordinateStore(record, spec).values for record in sample.records)
        lists = [values for values in every if len(values)]
        if not lists:
            continue
        if all(len(values) % 3 == 0 for values in lists):
            numbers = np.concatenate(lists).reshape(-1, 3)
            if np.isin(numbers[:, 2], (0, 1, 2)).all() and not np.isin(numbers, (0, 1, 2)).all():
                return replace(spec, order="xyv")
            if any(len(values) % 2 for values in lists):
                return replace(spec, order="xyz")
        if all(len(values) % 2 == 0 for values in lists):
            return spec
    return None
