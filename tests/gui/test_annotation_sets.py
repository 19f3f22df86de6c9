"""An annotation set in the window."""

from PIL import Image

PHOTOS = 1100
"""More than opening reads the headers of."""


def test_a_late_photo_that_is_no_image_is_named_in_the_banner(ui, tmp_path):
    folder = tmp_path / "photos"
    folder.mkdir()
    Image.new("RGB", (8, 8)).save(first := folder / "0000.png")
    for number in range(1, PHOTOS):
        (folder / f"{number:04}.png").write_bytes(first.read_bytes())
    (folder / "last.png").write_text("Not found")
    ui.drop(folder)
    assert len(ui.session.document.dataset) == PHOTOS
    assert "cannot be read were left out (1): last.png" in ui.banners["import"]


def test_saving_a_format_that_is_only_read_offers_export(ui, tmp_path):
    for name in "ab":
        Image.new("RGB", (8, 8)).save(tmp_path / f"{name}.png")
    (listing := tmp_path / "list.txt").write_text("a.png 0\nb.png 1\n")
    ui.drop(listing)
    ui.press("X")
    ui.answer("Export…", lambda dialog: dialog.reject()).press("Ctrl+S")
    refusal, export = ui.script.messages[-2:]
    assert "which Curator only reads" in refusal and export.startswith("Export")
    assert listing.read_text() == "a.png 0\nb.png 1\n" and ui.session.document.history.is_modified
