"""Finding and merging the classes that a dataset holds."""

from tests.gui.dialogs import form
from tests.gui.saved import OBJECT
from tests.support.datasets import detection_record, features, mtcnn_record, picture, write_examples


def labelled(tmp_path, labels):
    shape = {"height": 8, "width": 8, "depth": 3}
    records = [{"image_raw": picture(8, 8).tobytes(), **shape, "label": label} for label in labels]
    return write_examples(tmp_path / "data" / "plain.tfrecord", records)


def test_two_classes_are_merged_in_one_step(ui, pets, saved):
    ui.drop(pets)
    ui.answer(form({"Merge": "dog", "Into": "cat"})).choose("class.merge")
    assert ui.session.document.history.unsaved_count == 1
    assert [(each[OBJECT + "class/label"], each[OBJECT + "class/text"]) for each in saved()] == [
        ([1, 1], [b"cat", b"cat"])
    ] * 3


def test_labels_are_merged_with_the_pending_edits(ui, tmp_path, saved):
    ui.drop(labelled(tmp_path, [5, 20, 31, 20]))
    ui.press("D", "5", "D", "5")
    ui.answer(form({"Merge": "5", "Into": "31"})).choose("class.merge")
    assert [each["label"] for each in saved()] == [[31], [31], [31], [20]]


def test_labels_with_no_names_are_offered(ui, tmp_path, saved):
    def choose(dialog):
        assert ui.column(dialog.list) == ["5", "20", "31"]
        form({"Class": "20"})(dialog)

    ui.drop(labelled(tmp_path, [5, 31, 20]))
    ui.answer(choose).press("Ctrl+L")
    assert saved()[0]["label"] == [20]


def test_a_class_of_a_far_record_is_offered(ui, tmp_path, saved):
    records = [detection_record(0, size=(32, 24), boxes=[(1, 1, 9, 9)]) for _ in range(300)]
    for record in records:
        del record[OBJECT + "class/label"]
    records[-1] |= features({OBJECT + "class/text": "okapi"})
    ui.edit(write_examples(tmp_path / "data" / "many.tfrecord", records))
    ui.answer(form({"Class": "ok"})).press("Tab", "C")
    assert saved()[0][OBJECT + "class/text"] == [b"okapi"]


def test_a_digit_does_nothing_to_crops_whose_boxes_have_no_class(ui, tmp_path):
    ui.drop(write_examples(tmp_path / "data" / "crops.tfrecord", map(mtcnn_record, range(4))))
    ui.press("Ctrl+4", "2")
    assert not ui.script.messages
    assert not ui.window.isWindowModified()
