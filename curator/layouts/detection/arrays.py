"""Pictures in arrays. A file states their shape, but not their scale, channel order or orientation."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from curator.arrays import Array
from curator.layouts.detection import image
from curator.layouts.detection.sample import Sample, is_mask_name
from curator.layouts.image.stored import StoredImage
from curator.layouts.layout import ImageSpec
from curator.messages import Kind

_SHAPE = "/shape"
_CHANNELS = (1, 3, 4)
_SMALLEST_SIDE = 2
_MOST_VALUES = 1 << 16
_CLEAR_REDNESS = 0.03
_CLEAR_SYMMETRY = 0.8
_FEWEST_FACES = 8


class _Scale(NamedTuple):
    formula: str
    offset: float
    divisor: float

    @property
    def levels(self) -> tuple[float, float]:
        return -self.offset / self.divisor + 0.0, (255 - self.offset) / self.divisor


_SCALES = (
    _Scale("(x − 127.5) / 128", 127.5, 128),
    _Scale("x / 255", 0, 255),
    _Scale("(x − 127.5) / 127.5", 127.5, 127.5),
    _Scale("(x − 128) / 128", 128, 128),
    _Scale("(x − 127.5) / 255", 127.5, 255),
    _Scale("(x − 128) / 255", 128, 255),
    _Scale("x / 256", 0, 256),
    _Scale("x itself", 0, 1),
)


def find_picture(sample: Sample) -> ImageSpec:
    """Find the array whose rows have the shape of a picture, or else any feature that reads as an image."""
    shaped = [name for name in sample.kinds if sample.features(name + _SHAPE) and sample.features(name)]
    pictures = list(filter(None, (_as_picture(sample, name) for name in shaped)))
    if not pictures:
        hidden = {*shaped, *(name + _SHAPE for name in shaped)}
        records = [{name: record[name] for name in record if name not in hidden} for record in sample.records]
        others = Sample(records, sample.message, sample.folder)
        others.evidence = sample.evidence
        return image.find_image(others, ImageSpec())
    spec = max(pictures, key=lambda each: _rank(sample, each))
    axes = " × ".join(map(str, _shape_of(sample, spec.feature)))
    sample.note(f"“{spec.feature}” holds raw pixels, by the shape of its rows: {axes}.")
    return _with_scale(sample, spec)


def note_channel_order(sample: Sample, spec: ImageSpec) -> None:
    """Say that the channel order is a guess, if there is one."""
    if spec.shape and StoredImage(spec, sample.records[0]).stated_shape[2] in (3, 4):
        habit = "as Caffe has it" if spec.channel_order == "bgr" else "as is usual with the channels last"
        sample.note(f"The channel order is a guess: {spec.channel_order.upper()}, {habit}.")


def fitted_to_faces(
    sample: Sample, spec: ImageSpec, faces: list[int], is_often_transposed: bool
) -> ImageSpec:
    """Guess the channel order and the orientation from the average of the records that show a face."""
    spec = replace(spec, channel_order="bgr")
    shown = [StoredImage(spec, sample.records[number]).pixels() for number in faces]
    alike = [each for each in shown if each.shape == shown[0].shape]
    redness = _redness(np.mean(alike, axis=0)) if alike else 0.0
    if abs(redness) > _CLEAR_REDNESS:
        spec = replace(spec, channel_order="bgr" if redness > 0 else "rgb")
        sample.note(f"The channel order is a guess: as {spec.channel_order.upper()}, the faces are reddish.")
    elif StoredImage(spec, sample.records[0]).stated_shape[2] == 3:
        sample.note("The channel order is a guess: BGR, as MTCNN's scripts have it.")
    if spec.axis_order != "chw":
        return spec
    sideways, upright = _asymmetries(np.array(alike)) if len(alike) >= _FEWEST_FACES else (0.0, 0.0)
    if upright < _CLEAR_SYMMETRY * sideways:
        is_transposed = True
        reason = "the average face is symmetric only then"
    elif sideways < _CLEAR_SYMMETRY * upright:
        is_transposed = False
        reason = "the average face is symmetric from left to right"
    else:
        is_transposed = is_often_transposed
        reason = "that is usual with these arrays"
    state = "transposed" if is_transposed else "not transposed"
    sample.note(f"The crops are taken as {state}, because {reason}. That is a guess.")
    return replace(spec, axis_order="cwh") if is_transposed else spec


def _shape_of(sample: Sample, name: str) -> list[int]:
    return list(sample.features(name + _SHAPE)[0].values.tolist())


def _as_picture(sample: Sample, name: str) -> ImageSpec | None:
    shape = _shape_of(sample, name)
    spec = ImageSpec(name, "raw", shape=name + _SHAPE)
    if len(shape) == 2:
        return replace(spec, channels=1) if image.could_be_pixels(name) else None
    if image.is_other_name(name):
        return None
    if shape[0] in _CHANNELS and min(shape[1:]) >= _SMALLEST_SIDE:
        return replace(spec, axis_order="chw", channel_order="bgr")
    return spec if shape[2] in _CHANNELS and min(shape[:2]) >= _SMALLEST_SIDE else None


def _rank(sample: Sample, spec: ImageSpec) -> tuple[bool, bool, int]:
    name = spec.feature
    return not is_mask_name(name), image.could_be_pixels(name), int(np.prod(_shape_of(sample, name)))


def _with_scale(sample: Sample, spec: ImageSpec) -> ImageSpec:
    """Find the formula that made floats of bytes, so that black and white are where they were."""
    if sample.kinds[spec.feature] is Kind.BYTES:
        return spec
    features = sample.features(spec.feature)
    share = max(_MOST_VALUES // len(features), 1)
    values = np.concatenate([each.values[:: max(len(each) // share, 1)] for each in features])
    values = values[np.isfinite(values)].astype(np.float64)
    for scale in _SCALES if len(np.unique(values)) > 1 else ():
        if _are_bytes(values * scale.divisor + scale.offset):
            sample.note(f"The scale is a guess: the sampled values are {scale.formula}, for bytes x.")
            return replace(spec, levels=scale.levels)
    spec = image.with_levels(sample, spec)
    low, high = spec.levels
    sample.note(f"The scale is a guess: {low:.4g} is shown as black, and {high:.4g} as white.")
    return spec


def _are_bytes(values: Array) -> bool:
    return bool((np.abs(values - np.rint(values).clip(0, 255)) < 0.07).all())


def _redness(mean: Array) -> float:
    """Measure how much more red than blue the middle of a picture has, from −1 to 1."""
    height, width, _ = mean.shape
    colour = mean[height // 4 : -height // 4, width // 4 : -width // 4].mean(axis=(0, 1))
    return float((colour[0] - colour[-1]) / 255)


def _asymmetries(faces: Array) -> tuple[float, float]:
    """Measure how the average edges of the eyes, nose and mouth differ from their mirror images.

    The first number is for left and right, and the second for top and bottom.
    Brightness would not do, as it follows the light.
    """
    edges = np.hypot(*np.gradient(faces.mean(axis=3), axis=(1, 2))).mean(axis=0)
    margin = len(edges) // 4
    middle = edges[margin:-margin, margin:-margin]
    return float(np.abs(middle - middle[:, ::-1]).mean()), float(np.abs(middle - middle[::-1]).mean())
