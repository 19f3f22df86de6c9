"""Nothing that the window writes replaces what it reads, even if the user agrees to replace the file."""

import pytest

import curator
from tests.gui.saved import write_pets
from tests.support.datasets import write_lmdb_with_named_database
from tests.support.documents import tree


@pytest.mark.parametrize("action", ["image.save", "edits.export", "save.as"])
def test_a_photo_of_the_open_set_is_not_replaced(ui, tmp_path, action):
    folder = tmp_path / "set"
    with curator.open(write_pets(tmp_path)) as records:
        records.export(folder, format="voc")
    before = tree(folder)
    ui.edit(folder)
    ui.press("Tab", "Del")
    ui.answer(min((folder / "JPEGImages").iterdir()), "Yes", "OK").choose(action)
    assert "being read" in ui.last_message
    assert tree(folder) == before


def test_a_named_database_is_announced_and_blocks_a_save(ui, tmp_path):
    path = write_lmdb_with_named_database(tmp_path / "db")
    before = tree(path)
    ui.edit(path)
    assert "named database “meta”" in ui.banners["unread"]
    assert "damage" not in ui.banners
    ui.press("X")
    ui.answer("Save", "Cancel").press("Ctrl+S")
    assert "would lose the named database “meta”" in ui.last_message
    assert tree(path) == before
