"""Writing a review file."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from curator import schema
from curator.arrays import NO_INTS, distinct
from curator.dataset.identities import content_digest
from curator.document.edits_file.writer import edit_lines
from curator.document.guesses import corners_of, objects_at, split_by_record
from curator.document.references import Fingerprint, RecordFinder
from curator.document.review.stored import FORMAT, VERSION, MarkedRecord, ModelObject, StoredReview
from curator.document.snapshot import Snapshot
from curator.document.tags import (
    DISMISSED,
    MODEL_LABELLED,
    REVIEWED,
    WHOLE_DATASET,
    Marks,
    is_user_tag,
    notes_of,
)
from curator.errors import explaining
from curator.jobs import SILENT, Progress
from curator.layouts import Frame
from curator.layouts.skeletons import skeletons


def write_review(path: Path, snapshot: Snapshot, marks: Marks, progress: Progress = SILENT) -> None:
    """Write the snapshot's unsaved edits and layout, and these marks."""
    text = review_text(snapshot, marks, progress)
    with explaining(f"write {path}"):
        path.write_text(text, "utf-8")


def review_text(snapshot: Snapshot, marks: Marks, progress: Progress = SILENT) -> str:
    """Return a review as JSON, with a line for each record and each edit."""
    tags_of = defaultdict(list)
    for tag, records in sorted(marks.items()):
        for number in records.tolist():
            tags_of[number].append(tag)
    notes = notes_of(marks)
    marked = distinct(NO_INTS, *marks.values())
    snapshot.dataset.index(until=max(tags_of, default=0) + 1)
    finder = RecordFinder(snapshot, progress.part(0, 0.5))
    fingerprints = finder.fingerprints(marked[(marked >= 0) & (marked < len(snapshot.dataset))])
    for number in filter(snapshot.is_added, marked.tolist()):
        if not snapshot.is_dropped(number):
            fingerprints[number] = Fingerprint(content=content_digest(snapshot.record(number)))

    objects = _model_objects(snapshot, marks, progress.part(0.5, 0.6))
    landmarks = snapshot.layout.landmarks
    review = StoredReview(
        snapshot.dataset.name,
        snapshot.layout,
        skeleton=skeletons().get(landmarks.skeleton or "") if landmarks else None,
        dismissed=_dismissed_checks(tags_of[WHOLE_DATASET]),
        records=tuple(
            _describe(number, each, tags_of[number], notes.get(number, ""), objects.get(number, ()))
            for number, each in fingerprints.items()
        ),
    )
    table = {"format": FORMAT, "version": VERSION if objects else 1, **schema.to_plain(review)}
    table["edits"] = edit_lines(finder, progress.part(0.6, 1))
    return "{\n" + ",\n".join(f'"{key}": {_by_lines(value)}' for key, value in table.items()) + "\n}\n"


def _model_objects(
    snapshot: Snapshot, marks: Marks, progress: Progress
) -> dict[int, tuple[ModelObject, ...]]:
    """Find the objects that are a model's, in each record that has any."""
    places = split_by_record(snapshot.guesses)
    tagged = marks.get(MODEL_LABELLED, NO_INTS).tolist()
    found = {}
    for number in progress.over([each for each in tagged if each in places and each < len(snapshot)]):
        objects = tuple(
            _describe_object(frame, index)
            for frame in snapshot.frame(number).every()
            for index in objects_at(places[number], frame)
        )
        if objects:
            found[number] = objects
    return found


def _describe_object(frame: Frame, index: int) -> ModelObject:
    corners = corners_of(frame.annotation, index)
    return ModelObject(index, tuple(round(side, 2) for side in corners), frame.number)


def _describe(
    number: int, fingerprint: Fingerprint, tags: Sequence[str], note: str, objects: tuple[ModelObject, ...]
) -> MarkedRecord:
    return MarkedRecord(
        number,
        fingerprint,
        reviewed=REVIEWED in tags,
        tags=tuple(filter(is_user_tag, tags)),
        note=note,
        dismissed=_dismissed_checks(tags),
        model_objects=objects,
    )


def _dismissed_checks(tags: Sequence[str]) -> tuple[str, ...]:
    return tuple(tag.removeprefix(DISMISSED) for tag in tags if tag.startswith(DISMISSED))


def _by_lines(value: object) -> str:
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join(f"  {json.dumps(item)}" for item in value) + "\n]"
    return json.dumps(value)
