"""python -m tests.gui.screenshots

Follows docs/walkthrough.md on the sample dataset, and takes its pictures.
"""

import os
import tempfile
from pathlib import Path

IMAGES = Path(__file__).parents[2] / "docs" / "images"


def walk(ui, sample, take):
    from tests.gui.dialogs import fill, press_button

    ui.drop(sample)
    ui.choose("panel.charts")
    take("grid", ui.window)
    ui.choose("panel.charts")

    ui.click_cell(ui.docks.outline.list, "cat")
    ui.press("Ctrl+4")
    tiles = ui.window.pages.crops
    bear = tiles.records.index_at(
        [tiles.record_of(key) for key in tiles.record_selection.view.numbers()].index(24)
    )
    ui.click_cell(tiles, bear.row(), bear.column())
    take("objects", ui.window)
    ui.press("3", "Ctrl+Shift+K", "Ctrl+1", "Home", "D", "Return")
    ui.click(ui.annotation.boxes[1, :2] + 30)
    take("editor", ui.window)

    ui.choose("theme.dark")
    ui.press("F7", "J", "J")
    take("findings", ui.window)
    ui.choose("theme.light")

    def export(dialog):
        dialog.fields.setCurrentIndex(1)
        fill(dialog, "Write to", "export/faces")
        fill(dialog, "Split", "train=0.8, val=0.2")
        press_button(dialog, "Shuffle")
        ui.wait_until(lambda: dialog.is_idle)
        take("export", dialog)
        dialog.reject()

    ui.answer(export).press("Ctrl+Shift+E")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        os.environ |= {
            f"XDG_{kind}_HOME": f"{folder}/home/{kind}" for kind in ("CACHE", "CONFIG", "DATA", "STATE")
        }
        from curator.gui.app.application import Application
        from curator.sample import write_sample
        from tests.gui.dialogs import Script
        from tests.gui.driver import Driver

        application, ui = Application(), Driver(Script())
        ui.window.resize(1280, 760)
        IMAGES.mkdir(exist_ok=True)
        walk(
            ui,
            write_sample(Path(folder)),
            lambda name, widget: widget.grab().save(str(IMAGES / f"{name}.png")),
        )
        ui.crash()
        application.quit()


if __name__ == "__main__":
    main()
