"""Writing a snapshot's unsaved changes as an edits file."""

import json
from collections.abc import Iterator
from pathlib import Path

from curator import schema
from curator.arrays import Ints, distinct
from curator.document.edits_file.additions import add_lines
from curator.document.edits_file.lines import VERSION, Line
from curator.document.operations import SetFeatures
from curator.document.references import RecordFinder
from curator.document.snapshot import Snapshot
from curator.errors import CuratorError, explaining
from curator.jobs import SILENT, Progress
from curator.layouts import Editor, Frame
from curator.layouts.image import image_edits
from curator.messages import Feature, Message, Record, differences
from curator.messages.values import to_json


def write_edits(path: Path, snapshot: Snapshot, progress: Progress = SILENT) -> int:
    """Write what turns the sources into the snapshot. Returns the number of edits."""
    lines = edit_lines(RecordFinder(snapshot, progress.part(0, 0.5)), progress.part(0.5, 1))
    text = "".join(json.dumps(line) + "\n" for line in [{"version": VERSION}, *lines])
    with explaining(f"write {path}"):
        path.write_text(text, "utf-8")
    return len(lines)


def edit_lines(finder: RecordFinder, progress: Progress) -> list[Line]:
    """Return the unsaved edits of the finder's snapshot. Each line says which record it means."""
    snapshot = finder.snapshot
    changed = _on_disk(snapshot, snapshot.changed)
    dropped = _on_disk(snapshot, snapshot.dropped)
    fingerprints = finder.fingerprints(distinct(changed, dropped))
    identities = {number: schema.to_plain(each) for number, each in fingerprints.items()}
    lines: list[Line] = []
    for number in progress.over(changed.tolist()):
        lines += ({"record": number, **line} for line in _record_lines(snapshot, number))
    lines += ({"record": number, "op": "drop"} for number in dropped.tolist())
    identified = ({**line, "identity": identities[line["record"]]} for line in lines)
    return [*identified, *add_lines(finder)]


def _on_disk(snapshot: Snapshot, numbers: Ints) -> Ints:
    """Leave out the records that were added, and are not saved yet."""
    return numbers[numbers < len(snapshot.dataset)] if snapshot.added_count else numbers


def _record_lines(snapshot: Snapshot, number: int) -> Iterator[Line]:
    dataset = snapshot.dataset
    payload = dataset.payload(number)
    before = dataset.decode(payload)
    after = snapshot.record(number)
    mirrored = _mirror_towards(snapshot, payload, before, after)
    if mirrored is not None:
        yield {"op": "mirror"}
        before = mirrored
    yield from _lines_between(before, after, dataset.message)


def _mirror_towards(snapshot: Snapshot, payload: bytes, before: Record, after: Record) -> Record | None:
    """Return the mirrored record, if that has the image of `after`. The file then need not hold the image.

    What mirroring does depends on the layout, and only a detected one will be the reader's too.
    """
    layout = snapshot.layout
    image = layout.image.feature
    if layout.origin != "detected" or before.get(image) == after.get(image):
        return None
    try:
        editor = Editor(Frame(layout, before))
        image_edits.mirror(editor)
        mirrored = snapshot.dataset.decode(
            SetFeatures(editor.changes).apply(snapshot.dataset.message, payload)
        )
    except CuratorError:
        return None
    return mirrored if mirrored.get(image) == after.get(image) else None


def _lines_between(before: Record, after: Record, message: Message) -> Iterator[Line]:
    changes = {name: new for name, new in differences(before, after).items() if name not in message.derived}
    if message.has_free_features:
        removed = [name for name, feature in changes.items() if feature is None]
        for old in removed:
            new = next((name for name in changes if name not in before and after[name] == before[old]), None)
            if new is not None:
                del changes[old], changes[new]
                yield {"op": "rename", "feature": old, "to": new}
    for name, feature in changes.items():
        yield {"op": "remove", "feature": name} if feature is None else _set_line(name, feature)


def _set_line(name: str, feature: Feature) -> Line:
    line = {"op": "set", "feature": name, "kind": feature.kind.value, "values": to_json(feature)}
    return line if feature.steps is None else {**line, "steps": feature.steps}
