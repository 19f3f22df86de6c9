"""Boxes that a detector's predictions give reason to doubt."""

from collections.abc import Iterator

from curator.audit.checks.thresholds import Threshold, Tunable
from curator.audit.evidence import Evidence, baseline, memoised
from curator.audit.findings import Hits
from curator.predictions.doubts import SPURIOUS, Calibration, Doubts, calibrate, find_doubts
from curator.predictions.pairing import Pairing, pair_records
from curator.predictions.predictions import require_predictions
from curator.predictions.proposals import TEMPLATES, wording
from curator.predictions.rejections import are_rejected


@memoised
def _pairing(evidence: Evidence) -> Pairing:
    snapshot = evidence.snapshot
    return pair_records(require_predictions(snapshot), evidence.whole, snapshot, evidence.numbers)


@baseline
def _calibration(evidence: Evidence) -> Calibration:
    return calibrate(_pairing(evidence))


@memoised
def _doubts(evidence: Evidence) -> Doubts:
    pairing = _pairing(evidence)
    return find_doubts(pairing, _calibration(evidence), are_rejected(pairing, evidence.snapshot.marks))


def doubted(kind: str) -> Tunable:
    """Make the function that finds one kind of doubt."""

    def find(evidence: Evidence, doubt: float) -> Iterator[Hits]:
        doubts = _doubts(evidence)
        rows, values = wording(_pairing(evidence), doubts, kind)
        yield Hits.at(values["score"] >= doubt, doubts.records[rows], TEMPLATES[kind], **values)

    default = 0.1 if kind == SPURIOUS else 0.5
    return Tunable(find, {"doubt": Threshold(default, 0, 1, "The least doubt that is reported")})
