"""A label map that is not Unicode, in the window."""

from tests.support.datasets import detection_record, write_examples

NAMES = ["кошка", "собака", "лошадь", "корова"]
MAP = "".join(f"item {{ id: {n} name: '{name}' }}\r\n" for n, name in enumerate(NAMES, 1))


def dataset(folder):
    record = detection_record()
    del record["image/object/class/text"]
    return write_examples(folder / "train.record", [record])


def test_a_banner_names_the_file_until_another_dataset_is_opened(ui, tmp_path):
    path = dataset(tmp_path / "one")
    path.with_name("label_map.pbtxt").write_bytes(MAP.encode("cp1251"))
    ui.drop(path)
    assert "label_map.pbtxt is not Unicode. It was read as cp1251" in ui.banners["encoding"]
    ui.answer("Replace").drop(dataset(tmp_path / "two"))
    assert "encoding" not in ui.banners


def test_a_dropped_label_map_is_named_too(ui, tmp_path):
    ui.drop(dataset(tmp_path / "one"))
    (tmp_path / "pets.pbtxt").write_bytes(MAP.encode("cp1251"))
    ui.drop(tmp_path / "pets.pbtxt")
    assert ui.session.layout.class_names[1] == "кошка"
    assert "pets.pbtxt is not Unicode" in ui.banners["encoding"]
