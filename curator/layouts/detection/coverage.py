"""What a sample shows of each feature, so that records which show more can be told apart."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from curator.layouts.detection.sample import Sample
from curator.layouts.feature_names import words
from curator.layouts.layout import Layout
from curator.messages import Feature, Record

ENOUGH = 8
"""A feature is well known once this many records have shown real values of it."""
PLACEHOLDERS = (0, -1)
_ANNOTATION_WORD = re.compile(
    r"ima?g|obj|b?box|bnd|roi|rect|[xy](min|max|s?$)|"
    r"landmark|key|point|joint|k?pts?$|mask|seg|label|class|categ"
)


@dataclass
class FeatureCoverage:
    """What the sample shows of one feature."""

    lengths: set[int] = field(default_factory=set)
    """Those above 0."""
    filled: int = 0
    """The number of records, up to `ENOUGH`, in which it holds more than placeholders."""

    @property
    def fixed_length(self) -> int | None:
        return min(self.lengths) if len(self.lengths) == 1 else None


class Coverage:
    """What a sample has shown of each feature."""

    def __init__(self, sample: Sample, layout: Layout) -> None:
        self._known: dict[str, FeatureCoverage] = defaultdict(FeatureCoverage)
        for record in sample.records:
            for name, feature in record.items():
                if len(feature):
                    known = self._known[name]
                    known.lengths.add(len(feature))
                    if known.filled < ENOUGH and (name == layout.label.feature or _is_filled(feature)):
                        known.filled += 1

    def of(self, name: str) -> FeatureCoverage:
        """What the sample has shown of one feature, which may be nothing."""
        return self._known.get(name) or FeatureCoverage()

    def informative_features(self, record: Record) -> frozenset[str]:
        """The features of which this record may tell detection something new."""
        return frozenset(name for name, feature in record.items() if self._is_new(name, feature))

    def _is_new(self, name: str, feature: Feature) -> bool:
        if not len(feature):
            return False
        known = self.of(name)
        if not known.lengths or known.fixed_length not in (None, len(feature)):
            return True
        return known.filled < ENOUGH and _is_filled(feature)


def suggests_annotation(name: str) -> bool:
    """Whether a feature is named like part of an image or its annotation."""
    return any(map(_ANNOTATION_WORD.match, words(name)))


def _is_filled(feature: Feature) -> bool:
    if not feature.is_numeric:
        return any(value.strip(b"\0") for value in feature.values)
    values = feature.values
    return bool((np.isfinite(values) & (values != PLACEHOLDERS[0]) & (values != PLACEHOLDERS[1])).any())
