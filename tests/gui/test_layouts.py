"""The layout editor, and the views for masks, frames, schemas and events."""

import json
import subprocess
import sys

import numpy as np
from PySide6.QtWidgets import QComboBox

from curator.containers import write_tfrecord
from curator.layouts.image import pixels
from curator.messages import Feature
from tests.dataset.test_confirming import BARE, BOXED, IN_PIXELS
from tests.gui.dialogs import fill, form, press_button
from tests.support.datasets import FACE, detection_record, payloads, picture, write_examples


def pose_record(seed):
    """Nothing says that the pixels are BGR, or that `label` holds points."""
    points = np.hstack([FACE, np.ones((5, 1))]).astype("<f4")
    return {"img_raw": picture(32, 32, seed)[..., ::-1].tobytes(), "label": points.tobytes()}


def describing_poses(ui, name=""):
    def answer(dialog):
        ui.wait_until(lambda: dialog.is_idle)
        assert "channel order" in dialog.evidence.toPlainText()
        before = dialog.tiles[1].pixmap().toImage()
        fill(dialog, "Channel order", "BGR")
        dialog.fields.setCurrentIndex(2)
        dialog.fields.control("landmarks.features").findChild(QComboBox).setCurrentText("label")
        fill(dialog, "Stored as", "float32")
        fill(dialog, "Order in one feature", "x, y and")
        fill(dialog, "Name of the saved layout", name)
        ui.wait_until(lambda: dialog.is_idle)
        assert dialog.tiles[1].pixmap().toImage() != before
        press_button(dialog, "Use This Layout")

    return answer


def test_a_layout_from_the_editor_shows_and_edits_points_inside_bytes(ui, tmp_path, saved):
    ui.edit(write_examples(tmp_path / "poses.tfrecord", map(pose_record, range(3))))
    ui.answer(describing_poses(ui)).press("Ctrl+Shift+L")
    assert np.array_equal(ui.session.shown.pixels, picture(32, 32, 0))
    ui.drag(FACE[2] * 32, (8, 24))
    stored = np.frombuffer(saved()[0]["label"][0], "<f4").reshape(5, 3)
    assert np.allclose(stored[2], [0.25, 0.75, 1], atol=0.01)


def test_a_saved_layout_serves_other_datasets_and_the_command_line(ui, tmp_path):
    ui.edit(write_examples(tmp_path / "a" / "poses.tfrecord", map(pose_record, range(3))))
    ui.answer(describing_poses(ui, "My poses")).press("Ctrl+Shift+L")
    other = write_examples(tmp_path / "b" / "more.tfrecord", [pose_record(7)])
    ui.answer("Replace").drop(other)
    assert np.allclose(ui.annotation.points[0], FACE * 32, atol=1e-4)
    command = [sys.executable, "-m", "curator", "show", other, "--layout", "my-poses", "--json"]
    assert len(json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["landmarks"]) == 5


def test_a_setting_that_cannot_be_is_refused_in_the_dialog(ui, pets):
    def answer(dialog):
        fill(dialog, "Black and white", "5, 1")
        press_button(dialog, "Use This Layout")
        assert "lower and a higher" in dialog.problem.text()
        press_button(dialog, "Cancel")

    ui.drop(pets)
    ui.answer(answer).press("Ctrl+Shift+L")
    assert ui.session.layout.name == "object-detection"


def test_accepting_the_editor_untouched_changes_nothing(ui, pets):
    ui.drop(pets)
    before = ui.session.layout
    ui.answer(form()).press("Ctrl+Shift+L")
    assert ui.session.layout is before


def test_images_named_by_path_are_found_under_a_chosen_folder(ui, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "a.png").write_bytes(pixels.encode(picture(20, 10)))
    ui.edit(
        write_examples(tmp_path / "data" / "paths.tfrecord", [{"image/path": "/mnt/old/a.png", "label": 1}])
    )
    assert "a.png" in ui.session.shown.problem

    def answer(dialog):
        dialog.fields.control("image.root").children()[1].setText(str(tmp_path / "elsewhere"))
        press_button(dialog, "Use This Layout")

    ui.answer(answer).press("Ctrl+Shift+L")
    assert ui.session.shown.pixels.shape == (10, 20, 3)


def test_a_mask_is_laid_over_its_object_and_goes_with_it(ui, tmp_path):
    masks = np.zeros((2, 240, 320), np.uint8)
    masks[0, 20:140, 20:120] = masks[1, 40:200, 160:280] = 1
    record = detection_record(keypoints=False) | {
        "image/object/mask": Feature.of_bytes(map(pixels.encode, masks))
    }
    ui.edit(write_examples(tmp_path / "masks.tfrecord", [record]))

    def colour():
        return ui.colour_at((70, 80))

    tinted = colour()
    ui.click((70, 80))
    ui.press("Del")
    assert colour() != tinted
    assert np.array_equal(ui.annotation.masks.get(0).in_image((320, 240)), masks[1] > 0)


def test_each_frame_of_a_sequence_has_its_own_boxes(ui, tmp_path, tf):
    sequence = tf.train.SequenceExample()
    lists = sequence.feature_lists.feature_list
    for step in range(3):
        lists["image/encoded"].feature.add().bytes_list.value.append(pixels.encode(picture(200, 100, step)))
        for name, value in {"xmin": 0.1, "ymin": 0.2, "xmax": 0.5, "ymax": 0.8}.items():
            lists[f"region/bbox/{name}"].feature.add().float_list.value.append(value)
    write_tfrecord(path := tmp_path / "clip.tfrecord", [sequence.SerializeToString()])
    ui.edit(path)
    ui.press(".")
    assert np.array_equal(ui.session.shown.pixels, picture(200, 100, 1))
    ui.drag((60, 50), (100, 50))
    ui.save()
    steps = tf.train.SequenceExample.FromString(payloads(path)[0]).feature_lists.feature_list[
        "region/bbox/xmin"
    ]
    assert np.allclose([step.float_list.value[0] for step in steps.feature], [0.1, 0.3, 0.1], atol=0.005)


def test_a_dropped_schema_names_the_fields_and_is_remembered(launch, tmp_path):
    (book := tmp_path / "book.bin").write_bytes(b"\x0a\x07\x0a\x03Ada\x10\x07")
    schema = tmp_path / "book.proto"
    schema.write_text(
        'syntax = "proto3"; message P { string name = 1; int32 id = 2; } message B { repeated P p = 1; }'
    )
    ui = launch()
    ui.drop(book)
    assert ui.column(ui.docks.features.tree) == ["payload"]
    ui.drop(schema)
    assert ui.session.shown.frame.whole["p[0]/id"].values.tolist() == [7]
    ui.crash()
    ui = launch()
    ui.drop(book)
    assert "p[0]/name" in ui.session.shown.frame.whole


def test_scalars_are_plotted(ui, tmp_path, tf):
    def event(step):
        summary = tf.compat.v1.Summary(value=[{"tag": "loss", "simple_value": 1 / 2**step}])
        return tf.compat.v1.Event(wall_time=1.0, step=step, summary=summary).SerializeToString()

    write_tfrecord(path := tmp_path / "events.out.tfevents.1", map(event, range(1, 4)))
    ui.drop(path)
    assert ui.page == "scalars"
    (curve,) = ui.window.pages.page.plot.listDataItems()
    assert curve.getData()[1].tolist() == [0.5, 0.25, 0.125]


def test_the_scan_widens_the_layout_and_mirror_moves_late_boxes(ui, tmp_path):
    ui.edit(write_examples(tmp_path / "late.tfrecord", [BARE] * 200 + [BOXED]))
    assert ui.session.layout.name == "object-detection"
    ui.press("End")
    ui.choose("mirror")
    assert np.allclose(ui.annotation.boxes, [[24, 0, 32, 8]])


def test_added_sources_widen_the_layout_or_are_refused(ui, tmp_path):
    ui.edit(write_examples(tmp_path / "bare.tfrecord", [BARE]))
    ui.answer("Add").drop(write_examples(tmp_path / "boxed.tfrecord", [BOXED]))
    assert ui.session.layout.name == "object-detection"
    ui.answer("Add", "Cancel").drop(write_examples(tmp_path / "pixels.tfrecord", [IN_PIXELS]))
    assert len(ui.session.snapshot) == 2
