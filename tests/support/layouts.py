"""Layouts detected from records in memory, and editors on them."""

from pathlib import Path

from curator.layouts import Editor, Frame
from curator.layouts.detection import Sample, resolve_layout
from curator.messages import EXAMPLE, changed
from tests.support.datasets import features


def detected(records, folder=Path("no-such-folder"), wanted=None, label_map=None):
    return resolve_layout(
        Sample([features(record) for record in records], EXAMPLE, folder), wanted, label_map
    )


def editor_of(record, layout=None, frame=0):
    return Editor(Frame(layout or detected([record]), features(record), frame))


def result(editor):
    """The whole record, with the editor's changes."""
    return changed(editor.frame.whole, editor.changes)


def listed(record, name):
    return record[name].values.tolist()
