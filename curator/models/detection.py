"""Running an object detector on some records."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from curator.arrays import Ints
from curator.document.query import Query
from curator.errors import CuratorError, Note, Remedy
from curator.jobs import SILENT, Progress
from curator.models.classes import ClassMatch, match_classes
from curator.models.passes import ModelPass, Tally
from curator.models.runner import Runner, Task
from curator.predictions.boxes import Detections
from curator.predictions.features import image_facts
from curator.predictions.predictions import Predictions
from curator.text import counted, first_few

MIN_SCORE = 0.05
_COLUMNS = 6


@dataclass(frozen=True, eq=False)
class Detected:
    """The result of a run. The predictions have the dataset's classes, and all the notes."""

    predictions: Predictions
    tally: Tally
    is_partial: bool
    """Whether the model did not see some of the dataset's records."""


def detect(
    runner: Runner,
    query: Query,
    numbers: Ints,
    min_score: float = MIN_SCORE,
    renames: Mapping[str, str] | None = None,
    progress: Progress = SILENT,
) -> Detected:
    """Find boxes in these records' images. Those of a class that the dataset lacks are left out."""
    if not 0 <= min_score <= 1:
        raise CuratorError("The lowest score must be from 0 to 1.")
    match = match_classes(runner.model, query, renames or {})
    task = Task("detection.detect", version=1, settings={"min_score": min(min_score, MIN_SCORE)})
    model_pass = ModelPass(runner, task, query.snapshot)
    seen, counts, found = [], [], bytearray()
    for outcome in model_pass.outcomes(numbers, progress):
        own = np.frombuffer(outcome.results[0], np.float32).reshape(-1, _COLUMNS)
        own = own[own[:, 4] >= min_score]
        seen.append(outcome.record)
        counts.append(len(own))
        found += own.tobytes()
    rows = np.frombuffer(found, np.float32).reshape(-1, _COLUMNS)
    ids = rows[:, 5].astype(np.int64)
    kept = np.isin(ids, list(match.classes))
    classes = [match.classes[id_] for id_ in ids[kept].tolist()]
    places = {each: place for place, each in enumerate(dict.fromkeys(classes))}
    detections = Detections(
        records=np.repeat(seen, counts)[kept],
        corners=rows[kept, :4].astype(np.float64).round(2),
        classes=np.array([places[each] for each in classes], np.int64),
        scores=rows[kept, 4].astype(np.float64).round(5),
    )
    covered = np.array(seen, np.int64)
    notes = (*model_pass.tally.notes, *_class_notes(match, ids[~kept]))
    images = image_facts(query.current())[covered]
    predictions = Predictions(detections, tuple(places), covered, images, runner.model.title, notes)
    return Detected(predictions, model_pass.tally, is_partial=len(covered) < len(query.snapshot))


def _class_notes(match: ClassMatch, left_out: Ints) -> list[str]:
    notes = [match.guess] if match.guess else []
    if len(left_out):
        counts = Counter(match.model_names.get(id_, str(id_)) for id_ in left_out.tolist())
        names = first_few([name for name, _ in counts.most_common()])
        text = f"Left out {counted(len(left_out), 'box')} of classes that the dataset lacks: {names}."
        notes.append(Note(f"{text} To keep them, say which class is which.", Remedy.PAIR_CLASSES))
    return notes
