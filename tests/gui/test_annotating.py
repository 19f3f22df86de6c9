"""Records that have no place for boxes or landmarks."""

import pytest

from curator.layouts.image import pixels
from curator.layouts.skeletons import Skeleton, save_skeleton
from tests.gui.dialogs import form, press_button
from tests.gui.saved import OBJECT, SIZE, boxes, near, parsed, points
from tests.support.datasets import FACE, datum, payloads, picture, write_examples, write_lmdb


@pytest.fixture
def photos(tmp_path):
    images = [pixels.encode(picture(*SIZE, seed), "jpeg") for seed in range(3)]
    records = [{"image/encoded": image, "image/class/label": 4} for image in images]
    return write_examples(tmp_path / "data" / "photos.tfrecord", records)


def test_every_record_gains_defaults_that_a_fixed_length_parser_reads(ui, photos, tf):
    ui.edit(photos)
    ui.answer(form({"Boxes": "One, as corners in pixels", "Skeleton": "face-5"})).choose("annotate")
    ui.press("R")
    ui.drag((10, 20), (110, 120))
    ui.press("P")
    for point in FACE * 100:
        ui.click(point)
    ui.save()
    shapes = {"image/roi": 4, "image/landmark": 10}
    wanted = {name: tf.io.FixedLenFeature([length], tf.float32) for name, length in shapes.items()}
    batch = tf.io.parse_example(payloads(photos), wanted)
    assert batch["image/roi"].numpy() == near([(10, 20, 110, 120), [0] * 4, [0] * 4])
    assert batch["image/landmark"].numpy()[0] == near(FACE.ravel() * 100)


def test_drawing_asks_for_a_place_and_a_class_and_carries_on(ui, photos, saved):
    ui.edit(photos)
    ui.press("R")
    ui.answer(form(), form({"Class": "badge"})).drag((10, 20), (110, 120))

    def define_skeleton(dialog):
        press_button(dialog, "New…")
        form()(dialog)

    ears = form({"Name": "ears", "Points": "left_ear\nright_ear", "Edges": "left_ear right_ear"})
    ui.answer(define_skeleton, ears).press("P")
    ui.click((30, 40))
    ui.click((90, 40))
    first, second, _ = saved()
    assert (boxes(first), first[OBJECT + "class/text"]) == (near([(10, 20, 110, 120)]), [b"badge"])
    assert points(first, 2) == near([[(30, 40), (90, 40)]])
    assert second[OBJECT + "bbox/xmin"] == second[OBJECT + "keypoint/x"] == []


def test_drawing_on_a_datum_converts_the_dataset_and_carries_on_there(ui, tmp_path, tf):
    database = write_lmdb(tmp_path / "train_lmdb", [datum(n, size=SIZE) for n in range(3)])
    before, out = payloads(database), tmp_path / "train.tfrecord"
    ui.edit(database)
    ui.press("X", "D", "D", "7", "R")
    ui.answer("Convert…", out, form({"Class": "badge"})).drag((10, 20), (110, 120))
    assert ui.session.document.dataset.paths == [out]
    ui.save()
    records = parsed(tf, out)
    assert [record["image/class/label"] for record in records] == [[1], [7]]
    assert boxes(records[1]) == near([(10, 20, 110, 120)])
    assert payloads(database) == before


def test_a_skeleton_with_no_shape_is_fitted_once_an_object_shows_it(ui, photos, saved):
    save_skeleton(Skeleton("ears", ("left_ear", "right_ear"), pairs=((0, 1),)))
    ui.edit(photos)
    ui.press("R")
    ui.answer(form({"Skeleton": "ears"}), form({"Class": "head"})).drag((10, 20), (110, 120))
    ui.answer("OK").press("Shift+P")
    assert "no mean shape yet" in ui.last_message
    ui.click((30, 40))
    ui.click((90, 40))
    ui.drag((200, 100), (250, 150))
    ui.press("Shift+P")
    assert points(saved()[0], 2)[1] == near([(210, 110), (240, 110)], by=1)
