import random
from dataclasses import replace

import numpy as np
import pytest

from curator.document import Drop, Edit, Rename, SetFeatures
from curator.document.operations import OPERATIONS, Add, Cancel, PaintMask, smallest_operation
from curator.document.pending import revert
from curator.document.prepared import prepare_edit
from curator.geometry import Mask
from curator.layouts import Editor, Layout
from curator.layouts.painting import Stroke
from curator.messages import EXAMPLE, Feature, changed
from tests.support.datasets import detection_record, features, write_examples
from tests.support.documents import recovered, setting, shown

RECORD = features({"a": [1, 2, 3], "b": [b"x", b"y"]})
STROKE = Stroke("a", 0, (3, 1), Mask(np.array([[True, False]]), 1, 0), (9.0,))
EXAMPLES = [
    (SetFeatures(features({"a": 5})), "Set a", {"a"}),
    (smallest_operation(RECORD, features({"a": [1, 7, 3], "c": 1})), "Set a[1], c", {"a", "c"}),
    (PaintMask(STROKE), "Paint 1 pixel of a[0]", {"a"}),
    (Rename("a", "z"), "Rename a to z", {"a", "z"}),
    (Drop(False), "Restore", set()),
    (Add((b"x", b"y"), ("", "")), "Add 2 records", set()),
    (Cancel(12), "Take back an earlier edit", set()),
]


def test_the_examples_cover_every_operation():
    assert {operation.key for operation, _, _ in EXAMPLES} == set(OPERATIONS)


@pytest.mark.parametrize(("operation", "description", "touched"), EXAMPLES)
def test_an_operation_encodes_and_describes_itself(operation, description, touched):
    decoded = Edit.decode(Edit.on("Title", [3, 1], operation).encode())
    again = decoded.steps[0].operation
    assert (type(again), again.to_json()) == (type(operation), operation.to_json())
    assert decoded.records.tolist() == [1, 3]
    assert (decoded.describe(), operation.features) == (description, touched)
    payload = EXAMPLE.patch(b"", RECORD)
    assert (operation.apply(EXAMPLE, payload) != payload) == operation.rewrites


def test_an_edit_keeps_its_layout_in_the_journal():
    layout = Layout("mine", label_map="/a/map.pbtxt", origin="detected")
    decoded = Edit.decode(Edit("Layout", layout=layout, needs_saving=False).encode())
    assert (decoded.layout, decoded.needs_saving) == (layout, False)
    assert (decoded.layout.label_map, decoded.layout.origin) == ("/a/map.pbtxt", "detected")


@pytest.mark.parametrize("seed", range(20))
def test_storing_items_gives_the_bytes_that_storing_whole_lists_would(seed):
    rng = random.Random(seed)
    choices = {"ints": [0, -1, 2**40], "floats": [0.0, -0.0, np.nan, 1.5], "bytes": [b"", b"a", b"a\0"]}
    makers = {"ints": Feature.of_ints, "floats": Feature.of_floats, "bytes": Feature.of_bytes}
    before = {name: makers[name](rng.choices(values, k=6)) for name, values in choices.items()}
    changes = {}
    for name, feature in before.items():
        values = feature.values.tolist()
        for index in rng.sample(range(6), rng.randint(1, 4)):
            values[index] = rng.choice(choices[name])
        changes[name] = feature.with_values(values[: rng.choice([6, 6, 5])])
    payload = EXAMPLE.patch(b"", before)
    stored = Edit.decode(Edit.on("Set", 0, smallest_operation(before, changes)).encode())
    patched = stored.steps[0].operation.apply(EXAMPLE, payload)
    assert patched == SetFeatures(changes).apply(EXAMPLE, payload)
    assert EXAMPLE.decode(patched) == changed(before, changes)


def test_changing_one_of_ten_masks_stores_one(tmp_path):
    masks = [bytes([number]) * 30_000 for number in range(10)]
    with recovered(write_examples(tmp_path / "data", [detection_record(0) | {"masks": masks}])) as document:
        editor = Editor(document.snapshot.frame(0))
        editor.set_value("masks", 4, b"\xff" * 30_000)
        edit = Edit.of_editor("Paint", 0, editor)
        document.apply(edit)
        assert len(edit.encode()) < 45_000
    with recovered(tmp_path / "data") as document:
        masks[4] = b"\xff" * 30_000
        assert document.snapshot.record(0)["masks"].values.tolist() == masks


def test_reverting_a_move_keeps_a_later_move_of_another_box(tmp_path):
    with recovered(write_examples(tmp_path / "data", [detection_record(0)])) as document:
        original = document.snapshot.frame(0).annotation.boxes[0]
        for index in (0, 1):
            editor = Editor(document.snapshot.frame(0))
            editor.move_box(index, [1, 2, 30, 40])
            document.apply(Edit.of_editor("Move", 0, editor))
        document.apply(revert(document.snapshot, document.history.edits[0]))
        boxes = document.snapshot.frame(0).annotation.boxes
        np.testing.assert_allclose(boxes[:2], [original, [1, 2, 30, 40]], atol=1e-3)


@pytest.mark.parametrize("is_overtaken", [False, True])
def test_a_prepared_edit_is_applied_and_journalled_as_it_was_encoded(tmp_path, is_overtaken):
    data = write_examples(tmp_path / "data", [{"id": 0}] * 3)
    with recovered(data) as document:
        edit = setting([0, 1], {"id": 5})
        prepared = prepare_edit(document.snapshot, edit)
        if is_overtaken:
            document.apply(setting(2, {"id": 9}))
        document.apply(replace(prepared, text=replace(edit, title="As prepared").encode()))
        ids = [document.snapshot.record(number)["id"].values[0] for number in range(3)]
        assert ids == [5, 5, 9 if is_overtaken else 0]
        expected = shown(document)
    with recovered(data) as document:
        assert (shown(document), document.next_undo.title) == (expected, "As prepared")
