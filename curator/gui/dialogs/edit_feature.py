"""A feature's values as text or hex, checked against their kind."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QWidget

from curator.errors import CuratorError
from curator.gui.state.remedies import explain
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.messages import Feature, Kind
from curator.messages.values import as_text, parse_hex, parse_numbers

_MOST_CHARACTERS = 100_000
_CHARACTERS_PER_NUMBER = 10
_SEPARATE = "Separate the values by commas, spaces or lines."


@dataclass(frozen=True)
class _Notation:
    """A way to type a feature's values."""

    title: str
    kind: Kind
    note: str


_INTS = _Notation("Whole numbers (int64)", Kind.INT, _SEPARATE)
_FLOATS = _Notation("Floats", Kind.FLOAT, f"{_SEPARATE} nan and inf are allowed.")
_LINES = _Notation("Text, one value a line", Kind.BYTES, "It is stored as UTF-8.")
_WHOLE_TEXT = _Notation("Text, all one value", Kind.BYTES, "It is stored as UTF-8.")
_HEX = _Notation("Hex, one value a line", Kind.BYTES, "Two digits for each byte.")
_NOTATIONS = {notation.title: notation for notation in (_INTS, _FLOATS, _LINES, _WHOLE_TEXT, _HEX)}


class FeatureDialog(FormDialog):
    """Gathers a `name` and its `feature`. Without an `old` feature it is a new one, of a name not `taken`."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        name: str = "",
        old: Feature | None = None,
        taken: Collection[str] = (),
    ) -> None:
        if old is not None and _text_length(old) > _MOST_CHARACTERS:
            raise CuratorError(
                f"“{name}” is too large to edit as text. Expand it to edit one value, or use Replace Image."
            )
        super().__init__(parent, title, width=520)
        self.name = name
        self.feature = Feature(Kind.NONE) if old is None else old
        self._old = old
        self._taken = taken
        self._notation = _best_notation(self.feature)

        self.name_field = controls.named(QLineEdit(name, readOnly=old is not None), "Name")
        self.kind = controls.named(QComboBox(), "Kind")
        self.kind.addItems(list(_NOTATIONS))
        self.kind.setCurrentText(self._notation.title)
        self.values = controls.named(QPlainTextEdit(tabChangesFocus=True), "Values")
        self.values.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.values.setPlainText(_format_values(self.feature, self._notation))
        self._note = plain_text.label(self._notation.note, muted=True)
        self.form.addRow("&Name", self.name_field)
        self.form.addRow("&Kind", self.kind)
        self.form.addRow("&Values", self.values)
        self.form.addRow("", self._note)

        self.kind.currentTextChanged.connect(self._change_notation)
        first_field = self.name_field if old is None else self.values
        first_field.setFocus()

    def gather(self) -> None:
        old = self._old
        if old is None:
            self.name = self.name_field.text().strip()
        if not self.name:
            raise CuratorError("Give the feature a name.")
        if self.name in self._taken:
            raise CuratorError("The record has that feature already.")
        keeps_kind = old is not None and old.kind is self._notation.kind
        if keeps_kind and not self.values.document().isModified():
            return
        typed = self._parse_values()
        self.feature = old.with_values(typed.values) if old and keeps_kind else typed

    def _parse_values(self) -> Feature:
        text = self.values.toPlainText()
        notation = self._notation
        if notation is _FLOATS:
            dtype = self._old.values.dtype if self._old and self._old.kind is Kind.FLOAT else np.float32
            return Feature.of_floats(parse_numbers(Kind.FLOAT, text, dtype), dtype)
        if notation is _INTS:
            return Feature.of_ints(parse_numbers(Kind.INT, text))
        if notation is _WHOLE_TEXT:
            return Feature.of_bytes([text])
        lines = text.split("\n") if text else []
        return Feature.of_bytes(map(parse_hex, lines) if notation is _HEX else lines)

    def _change_notation(self, title: str) -> None:
        """Convert between text and hex, which show the same bytes. Otherwise what is typed stays."""
        old = self._notation
        new = _NOTATIONS[title]
        if old.kind is new.kind and (old is _HEX) != (new is _HEX):
            try:
                self._convert_text(new)
            except CuratorError as error:
                self.kind.setCurrentText(old.title)
                self.complain(explain(error))
                return
        self._notation = new
        self._note.setText(new.note)
        self.complain("")

    def _convert_text(self, notation: _Notation) -> None:
        feature = self._parse_values()
        if notation is not _HEX and _best_notation(feature) is _HEX:
            raise CuratorError("These bytes are not text.")
        was_modified = self.values.document().isModified()
        self.values.setPlainText(_format_values(feature, notation))
        self.values.document().setModified(was_modified)


def _text_length(feature: Feature) -> int:
    if feature.kind is Kind.BYTES:
        return sum(map(len, feature.values))
    return _CHARACTERS_PER_NUMBER * len(feature)


def _format_values(feature: Feature, notation: _Notation) -> str:
    if feature.is_numeric:
        return ", ".join(map(str, feature.values))
    return "\n".join(value.hex(" ") if notation is _HEX else value.decode() for value in feature.values)


def _best_notation(feature: Feature) -> _Notation:
    """Return the plainest notation that gives the values back unchanged."""
    if feature.kind is not Kind.BYTES:
        return _FLOATS if feature.kind is Kind.FLOAT else _INTS
    texts = [as_text(value) for value in feature.values]
    if any(text is None or "\r" in text or "\xa0" in text for text in texts):  # A text box would alter those.
        return _HEX
    if any("\n" in (text or "") for text in texts):
        return _WHOLE_TEXT if len(texts) == 1 else _HEX
    return _LINES
