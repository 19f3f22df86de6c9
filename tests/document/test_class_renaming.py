"""Renaming a class, in the records and in each dialect of label map."""

import pytest

import curator
from curator.errors import CuratorError
from curator.layouts.label_map_renaming import renamed_label_map
from tests.support.datasets import detection_record, payloads, write_examples


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.pbtxt", "# dog\r\nitem { id: 1 name: 'hot dog' }\r\nitem { name: '@' id: 2 }\r\n"),
        ("a.pbtxt", 'item { id: 1 name: "hot dog" }\nitem { id: 2 name: "/m/02" display_name: "@" }'),
        ("a.json", '{"hot dog": 1,\n "@": 2}'),
        ("a.txt", "id,name\n1,hot dog\n2,@\n"),
        ("a.txt", "hot dog\r\n@\r\n"),
    ],
)
def test_only_the_name_changes_in_a_label_map(tmp_path, name, text, encoding):
    old, new = (text.replace("@", each).encode(encoding) for each in ("dog", "Hündin"))
    assert renamed_label_map(tmp_path / name, old, {1: "hot dog", 2: "Hündin"}, {2: {"dog"}}) == new
    assert renamed_label_map(tmp_path / name, old, {1: "hot dog", 2: "Hündin"}, {}) == old


def test_a_name_that_the_label_map_cannot_hold_is_refused(tmp_path):
    with pytest.raises(CuratorError, match="cannot rename"):
        renamed_label_map(tmp_path / "a.txt", b"cat\ndog\n", {0: "cat", 1: "# 1"}, None)


@pytest.mark.parametrize("without", ["", "image/object/class/label"])
def test_class_texts_are_renamed_and_ids_stay(tmp_path, without):
    def records(name):
        record = detection_record() | {"image/object/class/text": ["cat", name]}
        return [{key: value for key, value in record.items() if key != without}]

    path = write_examples(tmp_path / "data" / "a.tfrecord", records("dog"))
    with curator.open(path) as dataset:
        for old, new, reason in (
            ("dog", "cat", "already"),
            ("owl", "x", "no class"),
            ("dog", "", "one line"),
        ):
            with pytest.raises(CuratorError, match=reason):
                dataset.rename_class(old, new)
        assert dataset.rename_class("dog", "7") == 1
        dataset.save()
    assert payloads(path) == payloads(write_examples(tmp_path / "b.tfrecord", records("7")))


@pytest.mark.parametrize(
    "labelled",
    [
        lambda id_, name: {"image/class/label": [id_], "image/class/text": [name]},
        lambda _, name: {"label": [name]},
    ],
)
def test_labels_are_renamed(tmp_path, labelled):
    def records(name):
        image = {"image/encoded": detection_record()["image/encoded"]}
        return [image | labelled(*each) for each in ((1, "cat"), (2, name), (1, "cat"))]

    path = write_examples(tmp_path / "data" / "a.tfrecord", records("dog"))
    with curator.open(path) as dataset:
        assert dataset.rename_class("dog", "hound") == 1
        dataset.save()
    assert payloads(path) == payloads(write_examples(tmp_path / "b.tfrecord", records("hound")))
