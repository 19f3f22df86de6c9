from dataclasses import replace

import pytest

from curator.document import Edit
from curator.document.pending import pending_edits, revert
from curator.errors import CuratorError
from curator.layouts.label_maps import label_map_text, with_class_names
from curator.opening import open_document
from curator.save.in_place import save
from tests.support.datasets import detection_record, write_examples
from tests.support.documents import journalled, recovered, setting

NAMES = {1: "cat", 2: "dog"}


@pytest.fixture
def data(tmp_path):
    path = write_examples(tmp_path / "data" / "train.tfrecord", map(detection_record, range(3)))
    path.with_name("label_map.pbtxt").write_text(label_map_text(NAMES))
    return path


def add_class(document, id_, name):
    layout = with_class_names(document.layout, {**document.layout.class_names, id_: name})
    document.apply(Edit("Add class", layout=layout))


@pytest.mark.parametrize("is_undone", [False, True])
def test_a_class_reaches_the_label_map_unless_it_is_undone(data, is_undone):
    with recovered(data) as document:
        document.apply(setting(0, {"note": 1}))
        add_class(document, 3, "fox")
        if is_undone:
            document.undo()
        save(document)
    assert ("fox" in data.with_name("label_map.pbtxt").read_text()) != is_undone


def test_a_class_alone_can_be_saved(data):
    with recovered(data) as document:
        add_class(document, 3, "fox")
        assert document.history.is_modified
        save(document)
        assert not document.history.is_modified
    assert "fox" in data.with_name("label_map.pbtxt").read_text()


def test_an_unsaved_class_comes_back_only_with_the_edits(data):
    with recovered(data) as document:
        add_class(document, 3, "fox")
    document, recovery = journalled(data)
    with document:
        assert document.layout.class_names == NAMES
        document.restore(recovery)
        assert document.layout.class_names[3] == "fox"
        document.discard_edits()
        assert document.layout.class_names == NAMES
    with recovered(data) as document:
        assert (document.layout.class_names, document.layout.origin) == (NAMES, "detected")


def test_a_chosen_layout_needs_no_save_and_outlives_discarding(data):
    with recovered(data) as document:
        document.set_layout(replace(document.layout, title="Mine"))
        assert not document.history.is_modified and not pending_edits(document.snapshot)
        document.apply(setting(0, {"note": 1}))
        document.discard_edits()
    document, recovery = journalled(data)
    with document:
        assert (document.layout.title, recovery) == ("Mine", None)


def test_a_layout_named_on_opening_prevails_over_restored_edits(data):
    with recovered(data) as document:
        document.set_layout(replace(document.layout, title="Mine"))
        document.apply(setting(0, {"note": 1}))
    with open_document([data], "object-detection") as document:
        named = document.layout
        document.restore(document.start_journal(keep_layout=True))
        assert document.layout == named and "note" in document.snapshot.record(0)


def test_classes_are_reverted_newest_first(data):
    with recovered(data) as document:
        add_class(document, 3, "fox")
        add_class(document, 4, "owl")
        fox, owl = pending_edits(document.snapshot)
        with pytest.raises(CuratorError, match="changed again"):
            revert(document.snapshot, fox)
        for edit in (owl, fox):
            document.apply(revert(document.snapshot, edit))
        assert document.layout.class_names == NAMES
