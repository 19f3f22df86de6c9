"""Giving records a place for polygons, rotated boxes and masks, and describing one in the layout editor."""

from PySide6.QtWidgets import QComboBox

from curator.geometry import Polygon
from curator.layouts.annotation_features import missing_shapes
from curator.opening import open_document
from tests.gui.dialogs import form, press_button, text_of
from tests.support.datasets import write_examples
from tests.support.shape_records import TRIANGLE, detection_record, photo


def test_the_places_that_were_added_are_found_in_the_saved_file(ui, tmp_path):
    path = write_examples(tmp_path / "data" / "photos.tfrecord", [{"image/encoded": photo()}] * 2)
    ui.edit(path)

    def choose(dialog):
        for kind in ("Polygons", "Masks", "Class masks"):
            press_button(dialog, kind)
        assert "image/object/polygon/length" in text_of(dialog)
        form()(dialog)

    ui.answer(choose).choose("annotate")
    ui.save()
    with open_document([path]) as document:
        assert missing_shapes(document.layout) == ["rotated boxes"]


def test_the_layout_editor_takes_polygons_under_any_names(ui, tmp_path):
    lists = {"u": [2.0, 12, 2], "v": [2.0, 2, 10], "sizes": [3, 0]}
    ui.edit(write_examples(tmp_path / "data" / "own.tfrecord", [detection_record() | lists]))

    def describe(dialog):
        x, y = dialog.fields.control("polygons.features").findChildren(QComboBox)
        x.setCurrentText("u")
        y.setCurrentText("v")
        dialog.fields.control("polygons.lengths").setCurrentText("sizes")
        dialog.fields.control("polygons.units").setCurrentText("Pixels")
        form()(dialog)

    ui.answer(describe).choose("layout")
    annotation = ui.session.snapshot.frame(0).annotation
    assert annotation.shape(0, Polygon).vertices.ravel().tolist() == TRIANGLE
    assert annotation.shape(1, Polygon) is None
