"""How good a detector is: COCO's mean average precision, figures for each class, and its confusions."""

from dataclasses import dataclass, replace

import numpy as np

from curator.arrays import Floats, Ints, Mask, spread
from curator.document.query import Query
from curator.errors import CuratorError
from curator.jobs import SILENT, Progress
from curator.predictions.features import source_ids
from curator.predictions.matching import CONFIDENCE, MATCHING_IOU, match, match_leftovers
from curator.predictions.pairing import Pairing, pair_records
from curator.predictions.predictions import require_predictions

NOTHING = -1
"""In a confusion, the class of a prediction that is not there, or of a label that is not."""
_IOUS = np.linspace(0.5, 0.95, 10)
_RECALLS = np.linspace(0, 1, 101)
_MOST_FOR_IMAGE_AND_CLASS = 100


@dataclass(frozen=True)
class ClassFigures:
    """One class's figures. Those that have nothing to be measured on are None."""

    id: int | None
    name: str
    labels: int
    ap: float | None
    ap50: float | None
    true_positives: int
    false_positives: int
    misses: int
    precision: float | None
    recall: float | None


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Average precision is over all predictions. Counts are of those from `confidence` on, at IoU 0.5."""

    records: int
    confidence: float
    map: float | None
    map50: float | None
    map75: float | None
    classes: list[ClassFigures]
    confusions: dict[tuple[int, int], Ints]
    """By labelled and predicted class, as positions in `classes` or `NOTHING`: the record of each case."""
    notes: tuple[str, ...]


def evaluate(
    query: Query, confidence: float = CONFIDENCE, within: Ints | None = None, progress: Progress = SILENT
) -> Evaluation:
    """Judge the attached predictions against the labels as they are now, in all records or some."""
    require_confidence(confidence)
    predictions = require_predictions(query.snapshot)
    columns = query.current(progress.part(0, 0.1))
    pairing = pair_records(predictions, columns, query.snapshot, within)
    ranks = _image_ranks(source_ids(columns, query.snapshot))
    precisions = _average_precisions(pairing, ranks, progress.part(0.1, 1))
    cases = _cases(pairing.with_confidence(confidence))
    used = np.union1d(pairing.truth.classes, pairing.predicted.classes).tolist()
    used.sort(key=lambda position: pairing.classes.caption(position).casefold())
    places = {NOTHING: NOTHING} | {position: place for place, position in enumerate(used)}
    confusions: dict[tuple[int, int], list[int]] = {}
    for labelled, predicted, record in cases.tolist():
        confusions.setdefault((places[labelled], places[predicted]), []).append(record)
    return Evaluation(
        len(pairing.records),
        confidence,
        _mean(precisions),
        _mean(precisions[:, 0]),
        _mean(precisions[:, 5]),
        [_figures(pairing, position, precisions[position], cases) for position in used],
        {cell: np.array(records) for cell, records in confusions.items()},
        predictions.notes,
    )


def require_confidence(confidence: float) -> None:
    if not 0 <= confidence <= 1:
        raise CuratorError(f"A confidence is from 0 to 1, not {confidence:g}.")


def _image_ranks(ids: list[str | None]) -> Ints:
    """Rank the records by their ids. That is how pycocotools orders predictions of equal confidence."""
    texts = [id_ or "" for id_ in ids]
    are_numbers = all(text.isdecimal() for text in texts)
    keys = [(len(text) if are_numbers else 0, text) for text in texts]
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))


def _average_precisions(pairing: Pairing, image_ranks: Ints, progress: Progress) -> Floats:
    """Return a row for each class, with a value for each IoU. A class without labels has NaN."""
    pairing = replace(pairing, predicted=pairing.predicted.take(_are_among_best(pairing)))
    predicted = pairing.predicted
    class_count = len(pairing.classes.classes)
    label_counts = np.bincount(pairing.truth.classes[~pairing.truth.is_crowd], minlength=class_count)
    order = np.lexsort((image_ranks[predicted.records], -predicted.scores, predicted.classes))
    by_class = np.split(order, predicted.classes[order].searchsorted(np.arange(1, class_count)))
    precisions = np.full((class_count, len(_IOUS)), np.nan)
    for column in progress.over(range(len(_IOUS))):
        matches = match(pairing, _IOUS[column])
        is_true = matches.is_true
        for position in np.flatnonzero(label_counts):
            rows = by_class[position]
            verdicts = is_true[rows[~matches.is_in_crowd[rows]]]
            precisions[position, column] = _average_precision(verdicts, label_counts[position])
    return precisions


def _are_among_best(pairing: Pairing) -> Mask:
    groups = pairing.predicted.records * len(pairing.classes.classes) + pairing.predicted.classes
    _, ranks = spread(np.unique(groups, return_counts=True)[1])
    kept = np.zeros(len(groups), bool)
    kept[np.argsort(groups, kind="stable")] = ranks < _MOST_FOR_IMAGE_AND_CLASS
    return kept


def _average_precision(is_true: Mask, label_count: int) -> float:
    """The mean, over 101 recalls, of the best precision at that recall or beyond."""
    found = is_true.cumsum()
    precision = found / np.arange(1, len(found) + 1)
    best_beyond = np.maximum.accumulate(np.append(precision, 0)[::-1])[::-1]
    return float(best_beyond[(found / label_count).searchsorted(_RECALLS)].mean())


def _cases(pairing: Pairing) -> Ints:
    """List the labelled class, predicted class and record of each pair, lone prediction and lone label."""
    right = match(pairing)
    confused = match_leftovers(pairing, right, pairing.overlaps.ious >= MATCHING_IOU)
    labels = np.where(right.is_true, right.labels, confused.labels)
    labelled = np.append(pairing.truth.classes, NOTHING)[labels]
    predicted = np.stack([labelled, pairing.predicted.classes, pairing.predicted.records], 1)
    missed = pairing.truth.take(right.is_missed & confused.is_missed)
    alone = np.stack([missed.classes, np.full(len(missed), NOTHING), missed.records], 1)
    return np.concatenate([predicted[~right.is_in_crowd], alone])


def _figures(pairing: Pairing, position: int, precisions: Floats, cases: Ints) -> ClassFigures:
    is_labelled = cases[:, 0] == position
    is_predicted = cases[:, 1] == position
    labels = int(is_labelled.sum())
    predictions = int(is_predicted.sum())
    right = int((is_labelled & is_predicted).sum())
    return ClassFigures(
        pairing.classes.classes[position].id,
        pairing.classes.caption(position),
        labels,
        _mean(precisions),
        _mean(precisions[:1]),
        right,
        predictions - right,
        labels - right,
        right / predictions if predictions else None,
        right / labels if labels else None,
    )


def _mean(values: Floats) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else None


def figure_text(figure: float | None) -> str:
    return "–" if figure is None else f"{figure:.3f}"
