"""Writing a review file."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from curator import schema
from curator.arrays import NO_INTS, distinct
from curator.dataset.identities import content_digest
from curator.document.edits_file.writer import edit_lines
from curator.document.references import Fingerprint, RecordFinder
from curator.document.review.stored import FORMAT, VERSION, MarkedRecord, StoredReview
from curator.document.snapshot import Snapshot
from curator.document.tags import DISMISSED, REVIEWED, WHOLE_DATASET, Marks, is_user_tag, notes_of
from curator.errors import explaining
from curator.jobs import SILENT, Progress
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
    finder = RecordFinder(snapshot, progress.part(0, 0.6))
    fingerprints = finder.fingerprints(marked[(marked >= 0) & (marked < len(snapshot.dataset))])
    for number in filter(snapshot.is_added, marked.tolist()):
        if not snapshot.is_dropped(number):
            fingerprints[number] = Fingerprint(content=content_digest(snapshot.record(number)))

    landmarks = snapshot.layout.landmarks
    review = StoredReview(
        snapshot.dataset.name,
        snapshot.layout,
        skeleton=skeletons().get(landmarks.skeleton or "") if landmarks else None,
        dismissed=_dismissed_checks(tags_of[WHOLE_DATASET]),
        records=tuple(
            _describe(number, each, tags_of[number], notes.get(number, ""))
            for number, each in fingerprints.items()
        ),
    )
    table = {"format": FORMAT, "version": VERSION, **schema.to_plain(review)}
    table["edits"] = edit_lines(finder, progress.part(0.6, 1))
    return "{\n" + ",\n".join(f'"{key}": {_by_lines(value)}' for key, value in table.items()) + "\n}\n"


def _describe(number: int, fingerprint: Fingerprint, tags: Sequence[str], note: str) -> MarkedRecord:
    return MarkedRecord(
        number,
        fingerprint,
        reviewed=REVIEWED in tags,
        tags=tuple(filter(is_user_tag, tags)),
        note=note,
        dismissed=_dismissed_checks(tags),
    )


def _dismissed_checks(tags: Sequence[str]) -> tuple[str, ...]:
    return tuple(tag.removeprefix(DISMISSED) for tag in tags if tag.startswith(DISMISSED))


def _by_lines(value: object) -> str:
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join(f"  {json.dumps(item)}" for item in value) + "\n]"
    return json.dumps(value)
