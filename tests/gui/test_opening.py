from pathlib import Path

from curator.gui.state.view_state import Dock
from tests.gui.dialogs import press_button
from tests.gui.saved import DOG, OBJECT, boxes, near, parsed, write_pets
from tests.support.datasets import detection_record, write_examples


def test_the_dialog_and_the_sample(ui, pets):
    ui.answer(pets).press("Ctrl+O")
    assert len(ui.session.snapshot) == 3
    ui.choose("open.sample")
    assert ui.session.layout.boxes and ui.session.layout.landmarks
    assert len(ui.session.snapshot) > 3


def test_a_drop_on_an_open_document_adds_or_replaces(ui, pets, tmp_path, tf):
    more = write_pets(tmp_path, "more.tfrecord", count=2)
    ui.edit(pets)
    ui.press("Tab", "Del")
    ui.answer("Add").drop(more)
    ui.press("D", "D", "D", "Tab", "Del")
    ui.save()
    assert [boxes(parsed(tf, path)[0]) for path in (pets, more)] == [near([DOG])] * 2
    ui.answer("Replace").drop(more)
    assert len(ui.session.snapshot) == 2


def test_a_dropped_label_map_names_the_classes(ui, tmp_path):
    record = detection_record()
    del record[OBJECT + "class/text"]
    ui.edit(write_examples(tmp_path / "data" / "ids.tfrecord", [record]))
    (names := tmp_path / "map.pbtxt").write_text("item { id: 1 name: 'lynx' } item { id: 2 name: 'wolf' }")
    ui.drop(names)
    assert ui.column(ui.docks.objects.list) == ["lynx", "wolf"]


def test_a_file_that_cannot_be_opened_leaves_the_document_and_its_edits(ui, pets, tmp_path, saved):
    (notes := tmp_path / "notes.pdf").write_bytes(b"%PDF-1.7\n" + bytes(range(256)))
    ui.edit(pets)
    ui.press("Tab", "Del")
    ui.answer("Replace", "Discard", "OK").drop(notes)
    assert "notes.pdf" in ui.last_message
    assert boxes(saved()[0]) == near([DOG])


def test_the_place_and_the_panels_come_back(ui, launch, pets):
    ui.edit(pets)
    ui.press("D", "D", "Alt+3", "Alt+4", "Ctrl+Q")
    ui = launch()
    ui.drop(pets)
    assert (ui.page, ui.session.shown.number) == ("editor", 2)
    assert [ui.docks.is_shown(Dock(name)) for name in ("objects", "features", "changes")] == [
        True,
        False,
        True,
    ]


def test_a_record_with_a_broken_image_can_still_be_edited(ui, tmp_path, saved):
    record = detection_record(1) | {"image/encoded": b"\xff\xd8\xff broken"}
    ui.edit(write_examples(tmp_path / "data" / "broken.tfrecord", [detection_record(), record]))
    ui.press("D", "Tab", "Del")
    assert ui.session.shown.problem
    assert boxes(saved()[1]) == near([DOG])


def test_a_mean_that_comes_with_its_database_gets_a_window_of_its_own(ui):
    ui.drop(*sorted((Path(__file__).parents[1] / "data" / "caffe-mean").iterdir()))
    ui.wait_until(lambda: all(window.is_idle for window in ui.window.all))
    assert [window.session.document.dataset.message.name for window in ui.window.all] == ["datum", "blob"]


def test_a_drop_can_open_beside_the_document(ui, pets, tmp_path):
    ui.drop(pets)
    ui.answer("New Window").drop(write_pets(tmp_path, "more.tfrecord", count=2))
    ui.wait_until(lambda: all(window.is_idle for window in ui.window.all))
    assert [len(window.session.snapshot) for window in ui.window.all] == [3, 2]


def test_no_panel_pushes_the_window_off_a_small_screen(ui, tmp_path):
    for number in range(6):
        ui.drop(write_pets(tmp_path, f"{number}.tfrecord", count=1))
        ui.press("Ctrl+W")
    ui.drop(write_pets(tmp_path))
    ui.press("Alt+4", "Alt+5", "Alt+7", "Alt+6")
    for page in "1234":
        ui.press(f"Ctrl+{page}")
        needed = ui.window.minimumSizeHint()
        assert needed.width() <= 1270 and needed.height() <= 660


def test_missing_image_files_are_asked_for(ui, tmp_path):
    (photos := tmp_path / "far" / "away").mkdir(parents=True)
    (photos / "cat.jpg").write_bytes(detection_record()["image/encoded"])
    ui.drop(write_examples(tmp_path / "data" / "paths.tfrecord", [{"path": "pets/cat.jpg", "label": 1}]))
    assert ui.session.shown.pixels is None
    press_button(ui.answer(photos).window.banners, "Choose Their Folder…")
    ui.settle()
    assert ui.session.shown.pixels.shape == (240, 320, 3)
