"""From embeddings to opinions of the labels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from curator.document.attachments import Attachment
from curator.document.query import Query
from curator.embeddings.items import NO_CLASS, Items
from curator.embeddings.neighbours import prepare_search
from curator.embeddings.opinions import OBJECT_OPINIONS, OPINIONS, Opinions
from curator.embeddings.outliers import outliers_kind
from curator.embeddings.probe import cross_validate
from curator.embeddings.reading import guesses_about, readings_of
from curator.embeddings.vectors import Embeddings
from curator.errors import CuratorError, naming
from curator.jobs import SILENT, Progress
from curator.text import counted

FEWEST_EXAMPLES = 5
MOST_CLASSES = 5000


@dataclass(frozen=True)
class Ranked:
    """What to attach, or with None to detach, and sentences on what was not judged."""

    changes: dict[str, Attachment | None]
    notes: tuple[str, ...]

    @property
    def judges_labels(self) -> bool:
        return any(isinstance(each, Opinions) for each in self.changes.values())


def take_embeddings(embeddings: Embeddings, query: Query, progress: Progress = SILENT) -> Ranked:
    """Work out all that goes with new embeddings. They are of use even where labels cannot be ranked."""
    prepare_search(embeddings, progress.part(0, 0.05))
    kind = OPINIONS if embeddings.boxes is None else OBJECT_OPINIONS
    changes: dict[str, Attachment | None] = {each.kind: each for each in readings_of(embeddings, query)}
    changes[outliers_kind(embeddings)] = None
    try:
        opinions = rank_labels(embeddings, query, progress.part(0.05, 1))
    except CuratorError as refusal:
        return Ranked(
            {**changes, kind: None},
            (*guesses_about(embeddings, query), f"No wrong labels were sought. {refusal}"),
        )
    return Ranked({**changes, kind: opinions}, opinions.gaps)


def rank_labels(embeddings: Embeddings, query: Query, progress: Progress = SILENT) -> Opinions:
    """Judge each label by the labels of the other rows."""
    items = Items(query.current(progress.part(0, 0.02)), embeddings.boxes is not None)
    present, codes = items.classes
    given = np.append(codes, NO_CLASS)[items.locate(embeddings.records, embeddings.boxes)]
    rows = embeddings.live_rows(query.snapshot)
    rows = rows[given[rows] != NO_CLASS]
    is_common = np.bincount(given[rows], minlength=len(present)) >= FEWEST_EXAMPLES
    classes = [class_ for class_, common in zip(present, is_common, strict=True) if common]
    _require_class_count(len(classes), "boxes" if items.are_boxes else "labels")
    rare_count = np.count_nonzero(~is_common[given[rows]])
    rows = rows[is_common[given[rows]]]
    given = (np.cumsum(is_common) - 1)[given[rows]]

    with naming(embeddings.title):
        beliefs, calibration = cross_validate(embeddings, rows, given, len(classes), progress.part(0.02, 1))
    _, suggested = beliefs.verdicts(given, calibration.confusion)
    is_due = (codes != NO_CLASS) & ~np.isin(items.records, query.snapshot.dropped)
    counts = {
        f"in classes of under {FEWEST_EXAMPLES} examples": int(rare_count),
        "without an embedding": int(np.count_nonzero(is_due) - len(rows) - rare_count),
    }
    noun = "box" if items.are_boxes else "record"
    gaps = [f"Wrong labels were not sought in {counted(n, noun)} {why}." for why, n in counts.items() if n]
    gaps += guesses_about(embeddings, query)
    boxes = None if embeddings.boxes is None else embeddings.boxes[rows]
    records = embeddings.records[rows]
    return Opinions(
        embeddings.title, records, boxes, classes, beliefs, calibration.confusion, suggested, tuple(gaps)
    )


def _require_class_count(count: int, noun: str) -> None:
    if not 2 <= count <= MOST_CLASSES:
        raise CuratorError(
            f"Ranking takes 2 to {MOST_CLASSES:,} classes of {FEWEST_EXAMPLES} examples or more, "
            f"and the {noun} have {count:,}."
        )
