"""Undoing what changes the layout or its classes."""

from curator.layouts.image import pixels
from curator.layouts.label_maps import label_map_text
from tests.gui.dialogs import form
from tests.gui.saved import SIZE
from tests.support.datasets import picture, write_examples


def test_undoing_add_annotation_features_restores_the_layout(ui, tmp_path):
    record = {"image/encoded": pixels.encode(picture(*SIZE), "jpeg"), "image/class/label": 4}
    ui.edit(write_examples(tmp_path / "data" / "photos.tfrecord", [record] * 2))
    plain = ui.session.layout
    ui.answer(form({"Boxes": "One, as corners in pixels"})).choose("annotate")
    assert ui.session.shown.frame.layout.boxes is not None

    ui.press("Ctrl+Z")
    assert ui.session.shown.frame.layout == plain
    assert set(ui.session.shown.frame.whole) == set(record)
    assert not ui.window.isWindowModified()

    ui.press("Ctrl+Y")
    assert ui.session.shown.frame.layout.boxes is not None


def test_an_undone_class_is_not_written_to_the_label_map(ui, pets):
    label_map = pets.with_name("label_map.pbtxt")
    label_map.write_text(label_map_text({1: "cat", 2: "dog"}))
    ui.edit(pets)
    ui.answer(form({"Class": "fox"})).press("Tab", "C")
    assert "fox" in ui.session.layout.class_names.values()
    ui.press("Ctrl+Z", "Ctrl+Z")
    ui.answer(form({"Class": "owl"})).press("C")
    ui.save()
    assert label_map.read_text() == label_map_text({1: "cat", 2: "dog", 3: "owl"})
