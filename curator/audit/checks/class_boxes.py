"""Checks of boxes against what is usual for their class: its size, and its being in the image at all."""

from collections.abc import Iterator

import numpy as np

from curator.arrays import Array, Ints, Mask
from curator.audit.checks.boxes import TINY_PIXELS, padding
from curator.audit.checks.thresholds import Threshold, tunable
from curator.audit.evidence import Evidence, baseline, memoised
from curator.audit.findings import Hits
from curator.layouts import Label

FEWEST_BOXES = 20
"""A class with fewer has no usual size."""
FEWEST_RECORDS = 30
"""Among fewer, no class is in nearly all."""
_LEAST_SHARE = 0.5
_IQR_IN_DEVIATIONS = 1.349
_LOG_RANGE = 64
"""Wider than the logarithms of all sizes, so that one sort can order by class and then by size."""


@tunable(
    factor=Threshold(3, 1, 100, "A side this many times longer or shorter than the class's median is odd"),
    deviations=Threshold(4, 0, 100, "It must also be this many standard deviations from the median"),
)
def odd_size(evidence: Evidence, factor: float, deviations: float) -> Iterator[Hits]:
    """Find boxes far from their class's size. A class that comes in all sizes has no odd ones."""
    if evidence.holds_crops:
        return
    usual = _usual_sizes(evidence)
    keys, codes = _class_keys(evidence)
    medians, spreads = np.array([usual.get(key, (np.nan, np.nan)) for key in keys], np.float32).T
    limits = np.maximum(np.log(factor), deviations * spreads)
    excess = _log_sizes(evidence) - medians[codes]
    ratios = np.exp(np.abs(excess))
    for word, signed in (("larger", excess), ("smaller", -excess)):
        template = f"Box {{object}} is {{ratio:.1f}} times {word} across than is usual for its class."
        yield evidence.boxes.hits(signed > limits[codes], template, ratio=ratios, score=1 - 1 / ratios)


@memoised
def _log_sizes(evidence: Evidence) -> Array:
    """Measure the logarithm of each box's mean side, as a share of its image's.

    It is NaN for boxes that other checks report: the tiny, the reversed, and those far outside the image.
    """
    boxes = evidence.boxes
    shares = (boxes.sides / boxes.sizes).prod(axis=0)
    shortest = boxes.sides.min(axis=0)
    is_sound = (shortest > 0) & ((shortest >= TINY_PIXELS) | ~boxes.in_pixels)
    is_sound &= ~boxes.are_outside((boxes.corners[:2] + boxes.corners[2:]) / 2)
    logs = np.log(shares) / 2
    return np.where(is_sound & (np.abs(logs) < _LOG_RANGE / 2), logs, np.nan)


@baseline
def _usual_sizes(evidence: Evidence) -> dict[Label | None, tuple[float, float]]:
    """Find each class's median log size, and a standard deviation from its quartiles."""
    keys, codes = _class_keys(evidence)
    sizes = _log_sizes(evidence)
    measured = np.isfinite(sizes)
    codes = codes[measured]
    ordered = np.sort(codes * float(_LOG_RANGE) + sizes[measured])
    counts = np.bincount(codes, minlength=len(keys))
    starts = counts.cumsum() - counts
    usual = {}
    for code in np.flatnonzero(counts >= FEWEST_BOXES).tolist():
        quartiles = starts[code] + counts[code] * np.array([1, 2, 3]) // 4
        low, median, high = (ordered[quartiles] - code * _LOG_RANGE).tolist()
        usual[keys[code]] = (median, (high - low) / _IQR_IN_DEVIATIONS)
    return usual


@tunable(share=Threshold(0.95, _LEAST_SHARE, 1, "A class is expected if this share of the images have it"))
def absent(evidence: Evidence, share: float) -> Iterator[Hits]:
    """Find the images that lack a class which nearly all have."""
    if evidence.holds_crops:
        return
    for key, (name, usual) in _common_classes(evidence).items():
        if usual >= share:
            what = "box" if key is None else f"“{name}”"
            template = "The image has no {what}, and at least {percent:g}% of the images have one."
            percent = 100 * share
            yield Hits.at(~_have_class(evidence, key), evidence.numbers, template, what=what, percent=percent)


@baseline
def _common_classes(evidence: Evidence) -> dict[Label | None, tuple[Label | None, float]]:
    """Find the classes that most images may have, each with its name and the share that do."""
    count = len(evidence.numbers)
    if count < FEWEST_RECORDS:
        return {}
    classes = evidence.box_classes
    names = {class_.key: class_.name for class_ in sorted(classes.counts, key=classes.counts.__getitem__)}
    keys, codes = _class_keys(evidence)
    common = {}
    for code in np.flatnonzero(np.bincount(codes) >= _LEAST_SHARE * count).tolist():
        key = keys[code]
        name = classes.names.get(key) if isinstance(key, int) else None
        common[key] = (names.get(key) or name or key, float(_have_class(evidence, key).mean()))
    return common


def _have_class(evidence: Evidence, key: Label | None) -> Mask:
    """Say which of the records have a box of this class."""
    keys, codes = _class_keys(evidence)
    have = np.zeros(len(evidence.whole), bool)
    if key in keys:
        have[evidence.boxes.records[(codes == keys.index(key)) & ~padding(evidence)]] = True
    return have[evidence.numbers]


@memoised
def _class_keys(evidence: Evidence) -> tuple[list[Label | None], Ints]:
    """List the classes, by id or else by name, and give each box's position in that list."""
    classes = evidence.box_classes
    positions: dict[Label | None, int] = {}
    merged = [positions.setdefault(class_.key, len(positions)) for class_ in classes.distinct]
    return list(positions), np.array(merged)[classes.codes]
