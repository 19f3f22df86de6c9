import numpy as np
from PySide6.QtCore import QPointF

from curator.layouts.image import pixels
from curator.messages.generated import caffe_bvlc_pb2 as caffe
from tests.gui.dialogs import fill, form, named, press_button
from tests.gui.driver import CTRL
from tests.gui.saved import OBJECT
from tests.support.datasets import datum, payloads, picture, write_lmdb
from tests.support.messages import blob


def type_value(ui, name, text):
    ui.click_cell(ui.docks.features.tree, name, 1, double=True)
    ui.type(text)
    ui.press("Return")


def test_values_are_edited_in_place_with_their_type_checked(ui, pets, saved):
    ui.edit(pets)
    type_value(ui, "image/filename", "a mad dog x.jpg")
    assert ui.docks.features.tree.hasFocus()
    type_value(ui, OBJECT + "track", "5, 6")
    for name, text in (("track", str(2**63)), ("track", "1.5"), ("bbox/xmin", "1e39")):
        type_value(ui.answer("OK"), OBJECT + name, text)
    assert ui.session.document.history.unsaved_count == 2
    record = saved()[0]
    assert (record["image/filename"], record[OBJECT + "track"]) == ([b"a mad dog x.jpg"], [5, 6])


def test_the_dialog_shows_bytes_as_hex_and_stays_open_until_they_are_right(ui, pets, saved):
    def edit(dialog):
        fill(dialog, "Kind", "Hex")
        assert named(dialog, "Values").toPlainText() == b"0.jpg".hex(" ")
        form({"Values": "0g"})(dialog)
        assert dialog.problem.isVisible()
        form({"Values": "00 ff"})(dialog)

    ui.edit(pets)
    ui.click_cell(ui.docks.features.tree, "image/filename")
    ui.answer(edit).choose("feature.edit")
    assert saved()[0]["image/filename"] == [b"\0\xff"]


def test_adding_renaming_and_removing_are_one_step_for_a_whole_selection(ui, pets, saved):
    ui.drop(pets)
    ui.click_record(2, held=CTRL)
    ui.answer(form({"Name": "weight", "Kind": "Floats", "Values": "0.5 2"})).choose("feature.add")
    ui.click_cell(ui.docks.features.tree, "image/filename")
    ui.answer(form({"New name": "file"})).choose("feature.rename")
    ui.click_cell(ui.docks.features.tree, "image/key/sha256")
    ui.choose("feature.remove")
    assert ui.session.document.history.unsaved_count == 3
    records = saved()
    assert [record.get("weight") for record in records] == [[0.5, 2], None, [0.5, 2]]
    assert [record.get("file") for record in records] == [[b"0.jpg"], None, [b"2.jpg"]]
    assert ["image/key/sha256" in record for record in records] == [False, True, False]


def test_an_image_is_saved_as_stored_and_can_be_replaced(ui, pets, saved, tmp_path):
    (new := tmp_path / "new.jpg").write_bytes(pixels.encode(picture(64, 48, 9), "jpeg"))
    ui.edit(pets)
    ui.press("D")
    ui.answer(tmp_path / "out.jpg").choose("image.save")
    ui.press("A")
    ui.answer(new).choose("image.replace")
    assert ui.session.shown.pixels.shape == (48, 64, 3)
    first, second, _ = saved()
    assert (first["image/encoded"], first["image/width"]) == ([new.read_bytes()], [64])
    assert second["image/encoded"] == [(tmp_path / "out.jpg").read_bytes()]


def test_datums_are_relabelled_one_by_one_or_all_at_once(ui, tmp_path):
    database = write_lmdb(tmp_path / "train_lmdb", [datum(n) for n in range(3)])
    ui.drop(database)
    ui.press("Ctrl+A")
    ui.answer(form({"Class": "41"})).press("Ctrl+L")
    type_value(ui, "label", "-3")
    ui.save()
    expected = [caffe.Datum.FromString(datum(n)) for n in range(3)]
    for message, label in zip(expected, (-3, 41, 41), strict=True):
        message.label = label
    assert payloads(database) == [message.SerializeToString() for message in expected]


def test_a_value_of_a_blob(ui, tmp_path):
    (path := tmp_path / "weights.binaryproto").write_bytes(blob(4, 5).SerializeToString())
    ui.drop(path)
    page = ui.window.pages.currentWidget()
    point = page.plot.mapFromScene(page.image.mapToScene(QPointF(2.5, 1.5)))
    ui.answer(form({"data [7]": "-0.25"})).click_on(page.plot.viewport(), point, double=True)
    ui.save()
    assert caffe.BlobProto.FromString(path.read_bytes()).data == [*range(7), -0.25, *np.arange(8, 20)]


def test_cancel_changes_nothing(ui, pets):
    def give_up(dialog):
        fill(dialog, "Name", "weight")
        press_button(dialog, "Cancel")

    ui.edit(pets)
    ui.answer(give_up).choose("feature.add")
    assert not ui.window.isWindowModified()
