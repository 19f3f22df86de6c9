"""An annotation set in the window."""

import json

from PIL import Image

from tests.gui.dialogs import form

PHOTOS = 1100
"""More than opening reads the headers of."""


def test_a_late_photo_that_is_no_image_is_named_in_the_banner(ui, tmp_path):
    folder = tmp_path / "photos"
    folder.mkdir()
    Image.new("RGB", (8, 8)).save(first := folder / "0000.png")
    for number in range(1, PHOTOS):
        (folder / f"{number:04}.png").write_bytes(first.read_bytes())
    (folder / "last.png").write_text("Not found")
    ui.drop(folder)
    assert len(ui.session.document.dataset) == PHOTOS
    assert "cannot be read were left out (1): last.png" in ui.banners["import"]


def test_a_folder_of_photos_asks_once_which_format_to_start(ui, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    Image.new("RGB", (320, 240)).save(folder / "a.png")
    ui.edit(folder)
    ui.press("R")
    ui.answer(form({"Class": "mug"})).drag((32, 24), (160, 120))
    ui.answer("COCO").save()
    ui.press("R")
    ui.drag((200, 150), (300, 220))
    ui.save()
    (annotations,) = folder.rglob("*.json")
    assert len(json.loads(annotations.read_text())["annotations"]) == 2


def test_a_coco_file_named_like_a_label_map_opens(ui, tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    coco = {
        "images": [{"id": 1, "file_name": "a.png", "width": 8, "height": 8}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": [1, 1, 4, 4]}],
        "categories": [{"id": 1, "name": "mug"}],
    }
    (labels := tmp_path / "labels.json").write_text(json.dumps(coco))
    ui.drop(labels)
    assert ui.session.layout.class_names == {1: "mug"}


def test_saving_a_format_that_is_only_read_offers_export(ui, tmp_path):
    for name in "ab":
        Image.new("RGB", (8, 8)).save(tmp_path / f"{name}.png")
    (listing := tmp_path / "list.txt").write_text("a.png 0\nb.png 1\n")
    ui.drop(listing)
    ui.press("X")
    ui.answer("Export…", lambda dialog: dialog.reject()).press("Ctrl+S")
    refusal, export = ui.script.messages[-2:]
    assert "which Curator only reads" in refusal and export.startswith("Export")
    assert listing.read_text() == "a.png 0\nb.png 1\n" and ui.session.document.history.is_modified
