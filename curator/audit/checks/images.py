"""Checks of one image at a time, from its signature."""

from collections.abc import Iterator

import numpy as np

from curator.arrays import Array, Mask
from curator.audit.checks.thresholds import Threshold, tunable
from curator.audit.evidence import Evidence, baseline
from curator.audit.findings import Hits
from curator.audit.signatures import BLANK_CONTRAST, FORMATS, SMALL_SIDE
from curator.audit.tensorflow_images import REFUSALS
from curator.containers.format import Framework
from curator.dataset.columns import arrow

_FORMAT_NAMES = np.array([name.upper() for name in FORMATS], object)
_ORIENTATIONS = np.array(
    [
        *("", "", "mirrored", "upside down", "mirrored top to bottom", "mirrored and turned"),
        *("turned 90° clockwise", "mirrored and turned", "turned 90° anticlockwise"),
    ],
    object,
)
_DARK = 50
FEWEST_TO_COMPARE = 10
"""Among fewer images than this, none is unusual."""


def undecodable(evidence: Evidence) -> Iterator[Hits]:
    """Find the images that cannot be decoded.

    A database of bare image files often holds their labels too, as entries of text. Those are passed over.
    """
    problems = evidence.signatures.problems
    judged = evidence.numbers
    if _files_are_elsewhere(evidence):
        return
    message = evidence.snapshot.dataset.message
    if message.has_mixed_records and not message.holds_scalars:
        judged = judged[arrow.is_valid(evidence.columns.records["image_format"])]
    numbers = np.array(list(problems), np.int64)
    reasons = np.array(list(problems.values()), object)
    yield Hits.at(np.isin(numbers, judged), numbers, "{reason}", reason=reasons)


def files_missing(evidence: Evidence) -> Iterator[Hits]:
    if _files_are_elsewhere(evidence):
        yield Hits.of_dataset(next(iter(evidence.signatures.problems.values())))


def _files_are_elsewhere(evidence: Evidence) -> bool:
    """Say whether not one of the files that the records name can be read. The fault is then not theirs."""
    signatures = evidence.signatures
    named = evidence.layout.image.encoding == "path" and bool(signatures.problems)
    return named and not signatures.facts["digest"].any()


def refused_by_tensorflow(evidence: Evidence) -> Iterator[Hits]:
    """Find the files that TensorFlow cannot decode. Caffe decodes with OpenCV, which reads them all."""
    if evidence.snapshot.dataset.message.framework is Framework.TENSORFLOW:
        codes = evidence.facts["refusal"]
        yield Hits.at(codes > 0, evidence.numbers, "{reason}", reason=np.array(REFUSALS, object)[codes])


def raw_size_mixed(evidence: Evidence) -> Iterator[Hits]:
    """Find raw images of an unusual shape, where the reader needs one shape."""
    if _needs_one_size(evidence):
        yield from _unusual_raw_shapes(evidence)


def raw_size_varies(evidence: Evidence) -> Iterator[Hits]:
    """Find raw images of an unusual shape elsewhere, unless the reader resizes each, as SSD does."""
    if not _needs_one_size(evidence) and not evidence.snapshot.dataset.message.resizes_images:
        yield from _unusual_raw_shapes(evidence)


def _needs_one_size(evidence: Evidence) -> bool:
    """Say whether the reader batches images as they are, or has no stored size to reshape them by."""
    image = evidence.layout.image
    stores_size = isinstance(image.height, str) or bool(image.shape) or image.encoding in ("tensor", "blob")
    return evidence.snapshot.dataset.message.needs_one_image_size or not stores_size


def _unusual_raw_shapes(evidence: Evidence) -> Iterator[Hits]:
    if (usual := _usual_raw_shape(evidence)) is None:
        return
    shapes = _shapes(evidence.facts)
    yield Hits.at(
        _is_raw(evidence.facts) & (shapes != usual).any(axis=1),
        evidence.numbers,
        f"The raw pixels are {{width}}×{{height}}×{{channels}}, where {'×'.join(map(str, usual))} is usual.",
        width=shapes[:, 0],
        height=shapes[:, 1],
        channels=shapes[:, 2],
    )


@baseline
def _usual_raw_shape(evidence: Evidence) -> Array | None:
    """The commonest width, height and channels; of equally common ones, the first."""
    shapes = _shapes(evidence.facts)[_is_raw(evidence.facts)]
    if not len(shapes):
        return None
    keys = np.ravel_multi_index(tuple(shapes.T), shapes.max(axis=0) + 1)
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    return np.asarray(shapes[firsts[counts == counts.max()].min()])


def _shapes(facts: Array) -> Array:
    return np.stack([facts["width"], facts["height"], facts["channels"]], axis=1)


def _is_raw(facts: Array) -> Mask:
    """Say which images are raw pixels. A file that only Pillow knows has no format here, but a refusal."""
    return np.asarray((facts["digest"] != 0) & (facts["format"] == 0) & (facts["refusal"] == 0))


def size_mismatch(evidence: Evidence) -> Iterator[Hits]:
    sides = {name: evidence.facts[name] for name in ("width", "height", "stated_width", "stated_height")}
    wrong = _contradicts(evidence, "width") | _contradicts(evidence, "height")
    template = "The record says {stated_width}×{stated_height}, and the image is {width}×{height}."
    yield Hits.at(wrong, evidence.numbers, template, **sides)


def channels_mismatch(evidence: Evidence) -> Iterator[Hits]:
    facts = evidence.facts
    yield Hits.at(
        _contradicts(evidence, "channels") & ~facts["cmyk"],
        evidence.numbers,
        "The record says {stated} channels, and the image has {true}.",
        stated=facts["stated_channels"],
        true=facts["channels"],
    )


def _contradicts(evidence: Evidence, side: str) -> Mask:
    """Say where a stated size is not the true one. Caffe writes 0 for the sizes of an encoded image."""
    facts = evidence.facts
    smallest_stated = int(evidence.snapshot.dataset.message.holds_datum)
    return np.asarray((facts[f"stated_{side}"] >= smallest_stated) & (facts[f"stated_{side}"] != facts[side]))


def format_mismatch(evidence: Evidence) -> Iterator[Hits]:
    stated = evidence.facts["stated_format"]
    true = evidence.facts["format"]
    yield Hits.at(
        (stated != true) & (stated > 0) & (true > 0),
        evidence.numbers,
        "The record says {stated}, and the image is a {true}.",
        stated=_FORMAT_NAMES[stated],
        true=_FORMAT_NAMES[true],
    )


def exif_rotated(evidence: Evidence) -> Iterator[Hits]:
    codes = evidence.facts["orientation"]
    yield Hits.at(codes > 0, evidence.numbers, "Viewers show the image {how}.", how=_ORIENTATIONS[codes])


def not_finite(evidence: Evidence) -> Iterator[Hits]:
    yield Hits.at(evidence.facts["not_finite"], evidence.numbers, "A pixel is NaN or infinite.")


def cmyk(evidence: Evidence) -> Iterator[Hits]:
    yield Hits.at(evidence.facts["cmyk"], evidence.numbers, "The image is CMYK.")


def stale_digest(evidence: Evidence) -> Iterator[Hits]:
    name = evidence.layout.image.digest or ""
    yield Hits.at(evidence.facts["stale_digest"], evidence.numbers, "“{name}” is another image's.", name=name)


@tunable(levels=Threshold(BLANK_CONTRAST, 0, 255, "Blank if no channel varies by more than this"))
def blank(evidence: Evidence, levels: float) -> Iterator[Hits]:
    """Find images of one flat colour. MTCNN's negatives are random scraps, and may rightly be bare wall."""
    facts = evidence.facts
    flat = (facts["digest"] != 0) & (facts["contrast"] <= levels)
    if evidence.holds_crops:
        flat &= ~evidence.labels.have_id(0)
    yield Hits.at(flat, evidence.numbers, "The image is one flat colour.")


@baseline
def _medians(evidence: Evidence) -> dict[str, float]:
    """Measure the median image. Night scenes, scans and digits are dark, white or soft by nature."""
    facts = evidence.facts
    values = {name: facts[name] for name in ("sharpness", "highlights", "shadows", "burnt")}
    values |= {
        "side": _side(facts),
        "aspect": _aspect(facts),
        "width": facts["width"],
        "height": facts["height"],
    }
    decoded = facts["digest"] != 0
    if decoded.sum() < FEWEST_TO_COMPARE:
        return dict.fromkeys([*values, "uniform"], np.nan)
    usual = {name: float(np.median(column[decoded].astype(np.float32))) for name, column in values.items()}
    alike = (facts["width"] == usual["width"]) & (facts["height"] == usual["height"])
    return usual | {"uniform": alike[decoded].mean()}


def _can_judge_quality(evidence: Evidence) -> Mask:
    """Say which images are neither blank nor too small for their quality to show."""
    facts = evidence.facts
    longer_side = np.maximum(facts["width"], facts["height"])
    return np.asarray((facts["contrast"] > BLANK_CONTRAST) & (longer_side >= SMALL_SIDE))


@tunable(
    below=Threshold(0.2, 0, 2, "Blurred below this sharpness, where a crisp photograph has about 1"),
    factor=Threshold(2.5, 0.1, 100, "It must also be this many times softer than the median image"),
)
def blurred(evidence: Evidence, below: float, factor: float) -> Iterator[Hits]:
    sharpness = evidence.facts["sharpness"].astype(np.float32)
    soft = (
        (sharpness < below)
        & (sharpness < _medians(evidence)["sharpness"] / factor)
        & _can_judge_quality(evidence)
    )
    template = "No edge is sharp: the sharpness is {sharpness:.2f}, where a crisp photograph has about 1."
    yield Hits.at(soft, evidence.numbers, template, sharpness=sharpness, score=1 - sharpness)


@tunable(
    below=Threshold(_DARK, 0, 255, "Dark if 99% of the pixels are below this level"),
    factor=Threshold(2.5, 0.1, 100, "It must also be this many times darker than the median image"),
)
def dark(evidence: Evidence, below: float, factor: float) -> Iterator[Hits]:
    level = evidence.facts["highlights"]
    dim = (level < below) & (level < _medians(evidence)["highlights"] / factor) & _can_judge_quality(evidence)
    template = "99% of the pixels are at level {level} of 255, or darker."
    yield Hits.at(dim, evidence.numbers, template, level=level, score=1 - level / 255)


@tunable(above=Threshold(190, 0, 255, "Pale if 99% of the pixels are above this level"))
def overexposed(evidence: Evidence, above: float) -> Iterator[Hits]:
    """Find washed-out images. A dark subject on white paper is not one: its shadows are deep."""
    usual = _medians(evidence)
    facts = evidence.facts
    level = facts["shadows"]
    burnt = facts["burnt"].astype(np.float32)
    pale = (level > above) | ((level > _DARK) & (burnt > 0.5) & (burnt > usual["burnt"] + 0.4))
    yield Hits.at(
        pale & (level > usual["shadows"] + 30) & _can_judge_quality(evidence),
        evidence.numbers,
        "{burnt:.0%} of the pixels are white, and the shadows are at level {level} of 255.",
        burnt=burnt,
        level=level,
        score=(burnt + level / 255) / 2,
    )


@tunable(factor=Threshold(4, 1, 100, "A side or aspect this many times off the median is odd"))
def odd_size(evidence: Evidence, factor: float) -> Iterator[Hits]:
    """Find images far from the median size. Where nearly all have one size, any other is odd."""
    facts = evidence.facts
    usual = _medians(evidence)
    ratios = np.stack([_side(facts) / usual["side"], _aspect(facts) / usual["aspect"]])
    factors = np.maximum(ratios, 1 / ratios).max(axis=0)
    differs = (facts["width"] != usual["width"]) | (facts["height"] != usual["height"])
    yield Hits.at(
        ((factors >= factor) | (differs & (usual["uniform"] >= 0.99))) & (facts["digest"] != 0),
        evidence.numbers,
        f"The image is {{width}}×{{height}}, where {usual['width']:.0f}×{usual['height']:.0f} is usual.",
        width=facts["width"],
        height=facts["height"],
        score=1 - 1 / factors,
    )


def _side(facts: Array) -> Array:
    return np.asarray(np.sqrt(facts["width"].clip(1) * facts["height"].clip(1).astype(np.float32)))


def _aspect(facts: Array) -> Array:
    return np.asarray(facts["width"].clip(1) / facts["height"].clip(1))
