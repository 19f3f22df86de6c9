"""Tabs of controls, each of which stands for one setting of a frozen dataclass."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QListView, QTabWidget, QWidget

from curator.errors import naming
from curator.gui.widgets import controls, plain_text
from curator.messages import Kind
from curator.messages.values import parse_numbers


@dataclass(frozen=True)
class Control:
    """A widget, with the functions that read and show its setting."""

    widget: QWidget
    get: Callable[[], Any]
    set: Callable[[Any], object]


class TabbedForm(QTabWidget):
    """The base of the forms for layouts and export plans. A setting is known by its dotted path."""

    edited = Signal()

    def __init__(self, features: Sequence[str]) -> None:
        super().__init__()
        self._features = sorted(features)
        self._controls: dict[str, Control] = {}
        self._forms: dict[str, QFormLayout] = {}
        self._hidden: set[str] = set()

    def control(self, path: str) -> QWidget:
        """Return the widget of a setting."""
        return self._controls[path].widget

    def show_only(self, paths: Collection[str]) -> None:
        """Hide every other setting, and each tab that has none left."""
        self._hidden = self._controls.keys() - set(paths)
        for position, form in enumerate(self._forms.values()):
            rows = {
                path: each.widget for path, each in self._controls.items() if form.indexOf(each.widget) >= 0
            }
            for path, widget in rows.items():
                form.setRowVisible(widget, path in paths)
            self.setTabVisible(position, not self._hidden.issuperset(rows))

    def _offer_only(self, path: str, values: Collection[object]) -> None:
        """Hide every other value of a choice. If one of those is chosen, the first takes its place."""
        box = self.control(path)
        assert isinstance(box, QComboBox)
        view = box.view()
        model = box.model()
        assert isinstance(view, QListView) and isinstance(model, QStandardItemModel)
        for row in range(box.count()):
            is_offered = box.itemData(row) in values
            view.setRowHidden(row, not is_offered)
            model.item(row).setEnabled(is_offered)  # The keys and the wheel would reach a hidden one.
        if box.currentData() not in values:
            box.setCurrentIndex(0)

    def _entered(self) -> dict[str, Any]:
        """Read every setting that is not hidden. An error names the control that it came from."""
        values = {}
        for path, control in self._controls.items():
            if path in self._hidden:
                continue
            with naming(control.widget.accessibleName()):
                values[path] = control.get()
        return values

    def _check(self, text: str) -> Control:
        box = controls.named(QCheckBox(text), text)
        box.toggled.connect(self.edited)
        return Control(box, box.isChecked, box.setChecked)

    def _add(self, tab: str, path: str, title: str, control: Control) -> None:
        if tab not in self._forms:
            page = QWidget()
            self._forms[tab] = QFormLayout(page)
            self._forms[tab].setVerticalSpacing(4)
            self._forms[tab].setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
            self.addTab(page, tab)
        if title:
            control.widget.setAccessibleName(title)
        self._forms[tab].addRow(plain_text.label(title), control.widget)
        self._controls[path] = control

    def _choice(self, options: Mapping[str, object]) -> Control:
        box = controls.choice("", options)
        box.currentIndexChanged.connect(self.edited)
        return Control(box, box.currentData, lambda value: controls.choose(box, value))

    def _feature(self) -> Control:
        box = controls.choice("Feature", {"None": None, **{name: name for name in self._features}})
        box.currentIndexChanged.connect(self.edited)

        def show(name: str | None) -> None:
            if name and box.findData(name) < 0:
                box.addItem(name, name)
            controls.choose(box, name or None)

        return Control(box, box.currentData, show)

    def _text(self, hint: str) -> Control:
        field = QLineEdit(placeholderText=hint)
        field.textChanged.connect(self.edited)
        return Control(field, lambda: field.text().strip() or None, lambda value: field.setText(value or ""))

    def _numbers(self, kind: Kind, hint: str) -> Control:
        text = self._text(hint)
        return Control(
            text.widget,
            lambda: tuple(parse_numbers(kind, text.get() or "")),
            lambda values: text.set(", ".join(map(str, values))),
        )

    def _number(self, type_: type, hint: str) -> Control:
        """Make a field for one number, which is empty for zero."""
        numbers = self._numbers(Kind.INT if type_ is int else Kind.FLOAT, hint)

        def get() -> Any:
            values = numbers.get()
            return type_(values[0] if values else 0)

        return Control(numbers.widget, get, lambda value: numbers.set([value] if value else []))
