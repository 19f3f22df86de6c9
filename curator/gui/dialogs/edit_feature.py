"""A feature's values as text or hex, checked against their kind."""

from collections.abc import Collection

import numpy as np
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QWidget

from curator.errors import CuratorError
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.messages import Feature, Kind
from curator.messages.values import as_text, parse_hex, parse_numbers

_MOST_CHARACTERS = 100_000
_WAYS = {
    "Whole numbers (int64)": (Kind.INT, "Separate the values by commas, spaces or lines."),
    "Floats": (Kind.FLOAT, "Separate the values by commas, spaces or lines. nan and inf are allowed."),
    "Text, one value a line": (Kind.BYTES, "It is stored as UTF-8."),
    "Text, all one value": (Kind.BYTES, "It is stored as UTF-8."),
    "Hex, one value a line": (Kind.BYTES, "Two digits for each byte."),
}
_INTS, _FLOATS, _LINES, _WHOLE, _HEX = _WAYS


class FeatureDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        name: str = "",
        old: Feature | None = None,
        taken: Collection[str] = (),
    ) -> None:
        if (
            old is not None
            and sum(map(len, old.values) if old.kind is Kind.BYTES else [10 * len(old)]) > _MOST_CHARACTERS
        ):
            raise CuratorError(
                f"“{name}” is too large to edit as text. Expand it to edit one value, or use Replace Image."
            )
        super().__init__(parent, title, width=520)
        self.name = name
        self.feature = Feature(Kind.NONE) if old is None else old
        self._old = old
        self._taken = taken
        self.name_field = controls.named(QLineEdit(name, readOnly=old is not None), "Name")
        self.way = controls.named(QComboBox(), "Kind")
        self.way.addItems(list(_WAYS))
        self.values = controls.named(QPlainTextEdit(tabChangesFocus=True), "Values")
        self.values.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._note = plain_text.label(muted=True)
        for text, field in (
            ("&Name", self.name_field),
            ("&Kind", self.way),
            ("&Values", self.values),
            ("", self._note),
        ):
            self.form.addRow(text, field)
        self._way = _best_way(self.feature)
        self.way.setCurrentText(self._way)
        self._show(self.feature)
        self.way.currentTextChanged.connect(self._on_way)
        (self.name_field if old is None else self.values).setFocus()

    def gather(self) -> None:
        self.name = self.name_field.text().strip() if self._old is None else self.name
        if not self.name or self.name in self._taken:
            raise CuratorError(
                "The record has that feature already." if self.name else "Give the feature a name."
            )
        if (
            self._old is None
            or self.values.document().isModified()
            or _WAYS[self._way][0] is not self._old.kind
        ):
            new = self._typed()
            self.feature = (
                self._old.with_values(new.values) if self._old and self._old.kind is new.kind else new
            )

    def _typed(self) -> Feature:
        text = self.values.toPlainText()
        kind = _WAYS[self._way][0]
        if kind is Kind.FLOAT:
            dtype = self._old.values.dtype if self._old and self._old.kind is kind else np.float32
            return Feature.of_floats(parse_numbers(kind, text, dtype), dtype)
        if kind is Kind.INT:
            return Feature.of_ints(parse_numbers(kind, text))
        lines = [text] if self._way == _WHOLE else text.split("\n") if text else []
        return Feature.of_bytes(map(parse_hex, lines) if self._way == _HEX else lines)

    def _show(self, feature: Feature) -> None:
        if feature.is_numeric:
            text = ", ".join(map(str, feature.values))
        else:
            text = "\n".join(v.hex(" ") if self._way == _HEX else v.decode() for v in feature.values)
        self.values.setPlainText(text)
        self._note.setText(_WAYS[self._way][1])

    def _on_way(self, way: str) -> None:
        """Text and hex are two views of the same bytes. Any other change reads what is typed anew."""
        modified = self.values.document().isModified()
        try:
            shown = (
                self._typed()
                if (way == _HEX) != (self._way == _HEX) and _WAYS[self._way][0] is _WAYS[way][0]
                else None
            )
            if shown and way != _HEX and _best_way(shown) == _HEX:
                raise CuratorError("These bytes are not text.")
        except CuratorError as error:
            self.way.setCurrentText(self._way)
            self.complain(str(error))
            return
        self._way = way
        self.complain("")
        self._note.setText(_WAYS[way][1])
        if shown is not None:
            self._show(shown)
            self.values.document().setModified(modified)


def _best_way(feature: Feature) -> str:
    if feature.kind is not Kind.BYTES:
        return _FLOATS if feature.kind is Kind.FLOAT else _INTS
    texts = [as_text(value) for value in feature.values]
    if any(text is None or "\r" in text or "\xa0" in text for text in texts):  # A text box would alter those.
        return _HEX
    if any("\n" in (text or "") for text in texts):
        return _WHOLE if len(texts) == 1 else _HEX
    return _LINES
