from PIL import Image

from tests.gui.dialogs import form
from tests.gui.saved import CAT, DOG, OBJECT, boxes, near, parsed, write_pets
from tests.support.datasets import picture


def write_photo(folder):
    Image.fromarray(picture(320, 240, 9)).save(folder / "new.jpg")
    return folder / "new.jpg"


def test_a_new_dataset_takes_a_dropped_photo_that_survives_a_crash_and_is_annotated(ui, launch, tmp_path, tf):
    path = tmp_path / "fresh.tfrecord"
    ui.answer(form({"Classes": "cat, dog", "Save as": str(path)})).choose("new")
    ui.answer("Add").drop(write_photo(tmp_path))
    ui.press("Ctrl+Z")
    assert not len(ui.session.record_selection.view)
    ui.press("Ctrl+Y")
    ui.crash()
    ui = launch()
    ui.answer("Restore").edit(path)
    ui.session.edit_objects("Add box", lambda editor: editor.add_box(CAT, "dog"))
    ui.save()
    (record,) = parsed(tf, path)
    assert boxes(record) == near([CAT]) and record[OBJECT + "class/label"] == [2]


def test_records_are_copied_between_windows(ui, launch, pets, tmp_path, tf):
    ui.drop(write_pets(tmp_path / "other", count=2))
    ui.press("Ctrl+A", "Ctrl+C")
    other = launch()
    other.drop(pets)
    other.press("Ctrl+V")
    other.save()
    assert [boxes(record) for record in parsed(tf, pets)] == [near([CAT, DOG])] * 5


def test_a_source_is_removed_and_the_other_keeps_its_edit(ui, pets, tmp_path, tf):
    more = write_pets(tmp_path, "more.tfrecord", count=2)
    ui.edit(pets)
    ui.answer("Add").drop(more)
    ui.press("D", "D", "D", "D", "Tab", "Del")
    assert ui.session.snapshot.changed.tolist() == [4]
    ui.answer(form({"Source": "pets"})).choose("source.remove")
    ui.save()
    assert len(ui.session.snapshot) == 2 and len(parsed(tf, pets)) == 3
    assert boxes(parsed(tf, more)[1]) == near([DOG])
