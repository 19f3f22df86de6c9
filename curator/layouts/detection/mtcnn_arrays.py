"""MTCNN's crops as arrays. Each script has its own names, labels and placeholders."""

import re
from dataclasses import replace

import numpy as np

from curator.arrays import Array, Mask
from curator.layouts import store
from curator.layouts.detection import arrays, boxes, landmarks
from curator.layouts.detection.sample import Sample
from curator.layouts.image.stored import StoredImage
from curator.layouts.layout import BoxSpec, ImageSpec, LabelSpec, LandmarkSpec, Layout
from curator.layouts.specs import Traits

_TEMPLATE = "hdf5-mtcnn"
_SIDES = (12, 24, 48)
_LABEL = re.compile(r"labels?(\[0\])?|cls|cls_label", re.IGNORECASE)
_ROI = re.compile(r"labels?\[1:5\]|rois?|regression|reg|b?box(es)?(_(targets?|reg|offsets?))?", re.IGNORECASE)
_POINTS = re.compile(r"labels?\[5:15\]|landmarks?(_targets?)?|pts|points", re.IGNORECASE)
_KINDS = (-2, -1, 0, 1, 2)
"""Scripts disagree on what these labels mean, but none has others."""
_MOST_MISFITS = 0.1


def mtcnn_layout(sample: Sample, image: ImageSpec) -> Layout | None:
    """Build the layout, if the records are small square crops with MTCNN's labels and targets."""
    height, width, _ = StoredImage(image, sample.records[0]).stated_shape if image.shape else (0, 0, 0)
    label = _find(sample, _LABEL, 1)
    roi = _find(sample, _ROI, 4)
    points = _find(sample, _POINTS, 10)
    if height != width or width not in _SIDES or label is None or not (roi or points):
        return None
    labels = _rows(sample, label, 1)[:, 0]
    if np.isin(labels, _KINDS).mean() < 1 - _MOST_MISFITS or _is_one_hot(sample, label):
        return None
    template = store.built_in()[_TEMPLATE]
    assert template.boxes and template.landmarks
    names = ", ".join(f"“{name}”" for name in (label, roi, points) if name)
    sample.note(f"{names} and crops of {width} pixels are what MTCNN trains on.")
    layout = replace(
        template,
        image=image,
        label=replace(template.label, feature=label),
        boxes=_box_spec(sample, template.boxes, roi) if roi else None,
        landmarks=_landmark_spec(sample, template.landmarks, points) if points else None,
    )
    layout = _with_label_scheme(sample, layout, labels)
    if layout.landmarks:
        measured = landmarks.measure_landmarks(sample, layout, layout.landmarks, trust_units=False)
        layout = replace(layout, landmarks=measured)
    has_shape = [_are_real(sample, spec) for spec in (layout.boxes, layout.landmarks) if spec]
    faces = np.flatnonzero(np.any([labels == 1, *has_shape], axis=0)).tolist()
    return replace(
        layout, image=arrays.fitted_to_faces(sample, image, faces, is_often_transposed="[" in label)
    )


def _find(sample: Sample, pattern: re.Pattern[str], length: int) -> str | None:
    """Find the feature with such a name and length. A part of the label's row comes first."""
    names = [name for name in sample.numeric if pattern.fullmatch(name) and sample.lengths(name) == {length}]
    return max(names, key=lambda name: "[" in name, default=None)


def _rows(sample: Sample, name: str, length: int) -> Array:
    """Stack a feature's values. A record that lacks it gets NaN."""
    missing = np.full(length, np.nan)
    return np.array(
        [record[name].values if record.get(name) else missing for record in sample.records], float
    )


def _is_one_hot(sample: Sample, label: str) -> bool:
    """Tell whether a label that was split into parts is really one list of class probabilities."""
    if "[" not in label:
        return False
    parts = [name for name in sample.numeric if name.startswith(label.removesuffix("0]"))]
    rows = np.hstack([_rows(sample, name, max(sample.lengths(name))) for name in parts])
    return bool((rows >= 0).all() and np.allclose(rows.sum(axis=1), 1))


def _placeholder(rows: Array) -> float:
    return -1.0 if (rows == -1).all(axis=1).sum() > (rows == 0).all(axis=1).sum() else 0.0


def _are_real(sample: Sample, spec: BoxSpec | LandmarkSpec) -> Mask:
    rows = _rows(sample, spec.features[0], 4 if isinstance(spec, BoxSpec) else 10)
    real: Mask = np.isfinite(rows).all(axis=1) & (rows != spec.placeholder).any(axis=1)
    return real


def _landmark_spec(sample: Sample, template: LandmarkSpec, name: str) -> LandmarkSpec:
    return replace(template, features=(name,), placeholder=_placeholder(_rows(sample, name, 10)))


def _box_spec(sample: Sample, template: BoxSpec, name: str) -> BoxSpec:
    rows = _rows(sample, name, 4)
    spec = replace(template, features=(name,), placeholder=_placeholder(rows))
    real = rows[_are_real(sample, spec)]
    units = boxes.units_of(real, "fractions")
    if len(real) and (units == "pixels" or boxes.are_corners(real)):
        sample.note(f"The values of “{name}” are ordered as corners, in {units}.")
        return replace(spec, convention="xyxy", units=units)
    sample.note(
        f"“{name}” is taken as the offsets of both corners. That is a guess: some scripts shift a size."
    )
    return spec


def _with_label_scheme(sample: Sample, layout: Layout, labels: Array) -> Layout:
    """Keep the usual meaning of the labels, unless the boxes and landmarks contradict it."""
    specs = [spec for spec in (layout.boxes, layout.landmarks) if spec]
    misfits = [_are_real(sample, spec) != np.isin(labels, spec.when_label) for spec in specs]
    is_unnamed = ~np.isin(labels, list(layout.label.names))
    if np.any([is_unnamed, *misfits], axis=0).mean() <= _MOST_MISFITS:
        return layout
    sample.note("The labels are not MTCNN's usual ones, so placeholders tell which records have a shape.")
    return replace(
        layout,
        label=LabelSpec(layout.label.feature),
        boxes=layout.boxes and replace(layout.boxes, when_label=()),
        landmarks=layout.landmarks and replace(layout.landmarks, when_label=()),
        traits=Traits(holds_crops=True),
    )
