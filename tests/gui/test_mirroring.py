"""Mirror names what it would lose, and goes on only if the user accepts that."""

from tests.support.datasets import detection_record, write_examples


def test_a_named_loss_can_be_declined_or_accepted(ui, tmp_path):
    record = {**detection_record(), "image/object/bbox/angle": [0.3, 0.4]}
    ui.edit(write_examples(tmp_path / "turned.tfrecord", [record]))
    left = ui.annotation.boxes[0, 0]
    ui.answer("Cancel").press("M")
    assert "bbox/angle" in ui.last_message
    assert not ui.window.isWindowModified()
    assert not ui.session.jobs.all
    ui.answer("Mirror Anyway").press("M")
    assert round(ui.annotation.boxes[0, 2]) == round(320 - left)
