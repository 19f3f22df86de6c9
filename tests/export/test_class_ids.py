"""What a save or an export says of classes that their readers will not accept."""

import shutil
from pathlib import Path

import pytest

import curator
from curator.layouts.label_maps import with_class_names
from curator.save.in_place import save
from curator.text import GuessedEncodingWarning
from tests.support.datasets import detection_record, write_examples
from tests.support.documents import recovered, setting

TFDS = Path(__file__).parents[1] / "data" / "tfds-boxes" / "1.0.0"
NAMES = dict(enumerate(["кошка", "собака", "лошадь", "корова"], 1))
CP1251_MAP = "".join(f"item {{ id: {n} name: '{name}' }}\r\n" for n, name in NAMES.items()).encode("cp1251")


@pytest.mark.parametrize(("ids", "count"), [([2], 1), ([1], 0), ([2, 1], 0)])
def test_an_id_beyond_those_of_tensorflow_datasets(tmp_path, ids, count):
    with curator.open(shutil.copytree(TFDS, tmp_path / "faces")) as data:
        for id_ in ids:
            data.take([0]).set("objects/label", [id_] * len(data[0].annotation))
        warnings = data.save()
    assert len(warnings) == count
    assert all("“objects/label” the ids below 2, and a record now has 2" in each for each in warnings)


def test_an_export_names_a_class_that_has_id_0(tmp_path):
    path = write_examples(tmp_path / "in" / "train.record", [detection_record()])
    with curator.open(path) as data:
        assert not any("id 0" in note for note in data.export(tmp_path / "one").notes)
    path.with_name("label_map.pbtxt").write_text('item {id: 0 name: "pets"} item {id: 1 name: "cat"}')
    with curator.open(path) as data:
        assert any("“pets” has id 0" in note for note in data.export(tmp_path / "two").notes)


@pytest.mark.parametrize(
    ("name", "added"), [("коза", 'item {\r\n  name: "коза"\r\n  id: 5\r\n}\r\n'), ("猫", "")]
)
def test_a_label_map_in_a_code_page_keeps_its_bytes(tmp_path, name, added):
    record = detection_record()
    del record["image/object/class/text"]
    path = write_examples(tmp_path / "train.record", [record])
    label_map = path.with_name("label_map.pbtxt")
    label_map.write_bytes(CP1251_MAP)
    with pytest.warns(GuessedEncodingWarning, match="label_map.pbtxt"), recovered(path) as document:
        document.set_layout(with_class_names(document.layout, NAMES | {5: name}))
        document.apply(setting(0, {"image/object/class/label": [5, 1]}))
        warnings = save(document)
    assert label_map.read_bytes() == CP1251_MAP + added.encode("cp1251")
    assert len(warnings) == (0 if added else 1)
