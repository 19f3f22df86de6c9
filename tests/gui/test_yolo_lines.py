import pytest
from PIL import Image

from tests.support.sets import AMBIGUOUS_LINES


@pytest.mark.parametrize(
    ("answer", "box"),
    [("A box and its keypoints", [30, 20, 70, 60]), ("The points of an outline", [40, 32, 60, 48])],
)
def test_the_window_asks_what_ambiguous_lines_are(ui, tmp_path, answer, box):
    folder = tmp_path / "set"
    folder.mkdir()
    Image.new("RGB", (100, 80)).save(folder / "a.png")
    (folder / "a.txt").write_text(AMBIGUOUS_LINES)
    ui.answer("Cancel").drop(folder)
    assert not ui.session.is_open
    ui.answer(answer).edit(folder)
    assert ui.annotation.boxes[0].round(2).tolist() == box
