"""A source that another program rewrites while the window shows it."""

from tests.containers.test_changes import keeping_time
from tests.gui.dialogs import press_button
from tests.support.datasets import mtcnn_record, write_examples


def test_a_rewritten_file_is_not_shown_as_the_old_one(ui, tmp_path):
    records = [mtcnn_record(0), mtcnn_record(4)]
    path = write_examples(tmp_path / "crops", records * 3)
    ui.drop(path)
    with keeping_time(path):
        write_examples(tmp_path / "other", records[::-1] * 3)
        path.write_bytes((tmp_path / "other").read_bytes())
    ui.press("End")
    assert "has changed since it was opened" in ui.session.shown.problem
    ui.answer(path).press("Ctrl+O")
    ui.press("End")
    assert not ui.session.shown.problem


def test_a_rewritten_file_is_opened_again_with_the_edits(ui, tmp_path):
    records = [mtcnn_record(0), mtcnn_record(4)]
    path = write_examples(tmp_path / "crops", records * 3)
    ui.drop(path)
    ui.press("X")
    path.write_bytes(write_examples(tmp_path / "other", records[::-1] * 3).read_bytes())
    ui.press("End")
    ui.answer("Restore")
    press_button(ui.window.banners, "Open Again")
    ui.settle()
    assert "Another program has changed the files" in ui.last_message
    assert (ui.session.shown.problem, ui.session.snapshot.dropped.tolist()) == ("", [0])
