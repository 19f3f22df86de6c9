"""A guess at which images have red and blue exchanged. Skin of every tone is orange, and turns blue."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from curator.arrays import Array, Ints, Mask
from curator.audit.checks.thresholds import Threshold, tunable
from curator.audit.evidence import Evidence, baseline, memoised
from curator.audit.findings import Hits
from curator.audit.objects import Rows
from curator.errors import Note, Remedy
from curator.layouts.mtcnn_labels import NEGATIVE
from curator.layouts.skeletons import skeleton_of

_FACE_NAME = re.compile(r"(human[ _-]?)?faces?", re.IGNORECASE)
_HUMAN_NAME = re.compile(r"|(human[ _-]?)?(face|head)s?|human|person|people", re.IGNORECASE)
"""Facial landmarks on an object with any other name may be a cat's."""
_SKIN_HUES = (-15, 42)
"""In degrees from red, towards yellow."""
_DARKEST = 30
_GREY = 0.1
"""Below this saturation, a hue says nothing."""
_MOSTLY = 0.75
_CHANNEL_ORDER = Note(
    " Most faces here do, so the pixels may be read in the wrong order. If so, choose the other order.",
    Remedy.CHOOSE_LAYOUT,
)


class _Tints(NamedTuple):
    """The saturation of each patch of each record. It is 0 unless the patch is a face's, of that hue."""

    any_hue: Array
    skin: Array
    exchanged: Array


@tunable(saturation=Threshold(0.15, _GREY, 1, "A face counts as blue from this saturation on"))
def red_blue_swapped(evidence: Evidence, saturation: float) -> Iterator[Hits]:
    """Find images whose faces would have the colour of skin if red and blue changed places.

    Unless most faces have that colour one way or the other, they are no photographs, and none is judged.
    """
    as_skin, as_exchanged = _usual_shares(evidence)
    if as_skin + as_exchanged < _MOSTLY:
        return
    tints = _tints(evidence)
    strongest = tints.exchanged.max(axis=1)
    is_outvoted = (tints.skin > 0).sum(axis=1) >= (tints.exchanged > 0).sum(axis=1)
    suspect = (strongest >= saturation) & ~is_outvoted
    is_raw = evidence.facts["format"] == 0
    for where, advice in ((is_raw, _CHANNEL_ORDER if as_exchanged >= _MOSTLY else ""), (~is_raw, "")):
        template = "Red and blue may be exchanged: a face looks blue.{advice}"
        yield Hits.at(suspect & where, evidence.numbers, template, advice=advice, score=strongest)


@baseline
def _usual_shares(evidence: Evidence) -> tuple[float, float]:
    """Of the faces that have a colour, the shares that look like skin as they are, and when exchanged."""
    coloured, skin, exchanged = (int(np.count_nonzero(tint)) for tint in _tints(evidence))
    return skin / max(coloured, 1), exchanged / max(coloured, 1)


@memoised
def _tints(evidence: Evidence) -> _Tints:
    red, green, blue = np.moveaxis(evidence.facts["patches"]["colour"], -1, 0).astype(np.float32)
    brightest = np.maximum.reduce([red, green, blue])
    saturation = 1 - np.minimum.reduce([red, green, blue]) / brightest
    is_judged = _face_patches(evidence) & (brightest >= _DARKEST) & (saturation >= _GREY)
    saturation = np.where(is_judged, saturation, 0)
    return _Tints(
        saturation, saturation * _has_skin_hue(red, green, blue), saturation * _has_skin_hue(blue, green, red)
    )


def _has_skin_hue(red: Array, green: Array, blue: Array) -> Mask:
    hue = 60 * (green - blue) / (red - np.minimum(green, blue))
    return np.asarray((red > np.maximum(green, blue)) & (hue >= _SKIN_HUES[0]) & (hue <= _SKIN_HUES[1]))


def _face_patches(evidence: Evidence) -> Mask:
    """Say which patches of each record lie in the middle of a face."""
    centres = evidence.facts["patches"]["centre"]
    on_faces = np.zeros(centres.shape[:2], bool)
    if evidence.holds_crops:
        on_faces[:, 0] = ~evidence.labels.have_id(NEGATIVE)
        return on_faces
    for records, corners in _faces(evidence):
        rows = evidence.numbers.searchsorted(records)
        middles = (corners[:2] + corners[2:]).T[:, None] / 2
        reach = (corners[2:] - corners[:2]).T[:, None] / 4
        faces, patches = np.nonzero((np.abs(centres[rows] - middles) <= reach).all(axis=2))
        on_faces[rows[faces], patches] = True
    return on_faces


def _faces(evidence: Evidence) -> Iterator[tuple[Ints, Array]]:
    """Yield the records and the corners, as fractions, of boxes called faces and of facial landmarks."""
    boxes = evidence.boxes
    in_first_frame = boxes.within["frame"] == 0
    is_face = _are_named(evidence, _FACE_NAME) & in_first_frame
    yield boxes.records[is_face], boxes.corners[:, is_face] / np.tile(boxes.sizes[:, is_face], (2, 1))
    sets = evidence.landmarks
    skeleton = skeleton_of(evidence.layout.landmarks, sets.points.shape[1])
    if sets.points.size and skeleton.name.startswith("face"):
        around = np.vstack([np.fmin.reduce(sets.points, axis=1), np.fmax.reduce(sets.points, axis=1)])
        corners = np.where(np.isfinite(sets.boxes) & np.isfinite(around), sets.boxes, around)
        others = _object_keys(boxes)[~_are_named(evidence, _HUMAN_NAME) & in_first_frame]
        is_human = ~np.isin(_object_keys(sets), others)
        yield sets.records[is_human], (corners / np.tile(sets.sizes, (2, 1)))[:, is_human]


def _are_named(evidence: Evidence, pattern: re.Pattern[str]) -> Mask:
    """Say which boxes have a class whose name matches. One that has no name is called ""."""
    classes = evidence.box_classes
    names = (class_.name or classes.names.get(class_.id or 0, "") for class_ in classes.distinct)
    return np.array([bool(pattern.fullmatch(name)) for name in names])[classes.codes]


def _object_keys(rows: Rows) -> Ints:
    """Number the objects of the whole dataset, so that a box and its landmarks get one number."""
    return np.asarray(rows.records.astype(np.int64) << 24 | rows.within["object"])
