"""Predictions as columns that filters, sorts and charts can name, such as `eval.misses`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from curator.arrays import Array, Ints
from curator.dataset.columns import Columns, arrow
from curator.document import Snapshot
from curator.document.query.scopes import Scope, Values
from curator.predictions.doubts import calibrate, find_doubts, worst_doubts
from curator.predictions.matching import Matches, match
from curator.predictions.pairing import ModelOutput, Pairing, pair_records
from curator.predictions.rejections import are_rejected

_OF_RECORDS = ("true_positives", "false_positives", "misses", "doubt")
_OF_PREDICTIONS = ("score", "iou", "outcome", "name")


class _Outcomes:
    """How the predictions fare against one state of the labels. Nothing is worked out until it is named."""

    def __init__(self, output: ModelOutput, snapshot: Snapshot, confidence: float, columns: Columns) -> None:
        self.columns = columns
        self._snapshot = snapshot
        self._all = pair_records(output, columns, snapshot)
        self._confident = self._all.with_confidence(confidence)

    @cached_property
    def _matches(self) -> Matches:
        return match(self._confident)

    def of_records(self, name: str) -> Values:
        pairing = self._confident
        values: Array
        if name == "doubt":
            values = record_doubts(self._all, self._snapshot)
        elif name == "misses":
            values = self._count(pairing.truth.records[self._matches.is_missed])
        else:
            counts = self._matches.is_true if name == "true_positives" else self._matches.is_false
            values = self._count(pairing.predicted.records[counts])
        return Values(arrow.nullable(values, self._count(pairing.records) > 0))

    def of_predictions(self, name: str) -> Values:
        pairing = self._confident
        if name == "score":
            column = pa.array(pairing.predicted.scores)
        elif name == "iou":
            column = pa.array(self._ious())
        elif name == "outcome":
            column = pa.array(["false", "true", "crowd"]).take(
                self._matches.is_true + 2 * self._matches.is_in_crowd
            )
        else:
            captions = map(pairing.classes.caption, range(len(pairing.classes.classes)))
            column = pa.array(list(captions), pa.string()).take(pairing.predicted.classes)
        return Values(column, self._count(pairing.predicted.records))

    def _ious(self) -> Array:
        """Each prediction's IoU with its label, or else with the closest of its class."""
        overlaps = self._confident.overlaps
        counts = overlaps.is_same_class & ~overlaps.is_crowd
        closest = np.zeros(len(self._confident.predicted))
        np.maximum.at(closest, overlaps.predictions[counts], overlaps.ious[counts])
        return np.where(self._matches.is_true, self._matches.ious, closest)

    def _count(self, records: Ints) -> Ints:
        return np.bincount(records, minlength=len(self.columns))


@dataclass(frozen=True)
class _LazyScope:
    names: Sequence[str]
    read: Callable[[Columns, str], Values]

    def values(self, columns: Columns, name: str) -> Values:
        return self.read(columns, name)

    def has(self, name: str) -> bool:
        return name in self.names


def prediction_scopes(output: ModelOutput, snapshot: Snapshot, confidence: float) -> dict[str, Scope]:
    """Make `eval.…`, of each record, and `prediction.…`, of each prediction from a confidence on."""
    latest: list[_Outcomes] = []

    def outcomes(columns: Columns) -> _Outcomes:
        if not latest or latest[0].columns is not columns:
            latest[:] = [_Outcomes(output, snapshot, confidence, columns)]
        return latest[0]

    return {
        "eval": _LazyScope(_OF_RECORDS, lambda columns, name: outcomes(columns).of_records(name)),
        "prediction": _LazyScope(
            _OF_PREDICTIONS, lambda columns, name: outcomes(columns).of_predictions(name)
        ),
    }


def record_doubts(pairing: Pairing, snapshot: Snapshot) -> Array:
    """Give every record its worst doubt about a box."""
    doubts = find_doubts(pairing, calibrate(pairing), are_rejected(pairing, snapshot.marks))
    return worst_doubts(doubts, len(snapshot))
