from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QLabel

from tests.gui.saved import OBJECT
from tests.support.datasets import detection_record, write_examples

MARKUP = "<s>a&b"


def test_markup_in_data_stays_text(ui, tmp_path):
    record = detection_record() | {OBJECT + "class/text": [MARKUP, "dog"], MARKUP: MARKUP}
    ui.edit(write_examples(tmp_path / "data" / MARKUP, [record]))
    ui.click_cell(ui.docks.features.tree, MARKUP)
    for view in (ui.docks.objects.list, ui.docks.features.tree):
        tip = view.model().index(ui.column(view).index(MARKUP), 0).data(Qt.ItemDataRole.ToolTipRole)
        assert tip.startswith("<qt>")
        assert QTextDocumentFragment.fromHtml(tip).toPlainText().startswith(MARKUP)
    ui.choose("feature.remove")
    ui.press("Ctrl+Z", "Ctrl+Y")
    assert ui.window.commands["undo"].text() == "&Undo Remove <s>a&&b"
    formats = {label.textFormat() for label in ui.window.findChildren(QLabel) if MARKUP in label.text()}
    assert formats == {Qt.TextFormat.PlainText}
    ui.answer("Cancel").press("Ctrl+Q")
    assert f"Save {MARKUP}?" in ui.last_message
