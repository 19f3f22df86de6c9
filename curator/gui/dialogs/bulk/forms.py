"""The settings of each bulk change, as a small form."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QCompleter,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from curator.document import bulk_changes
from curator.document.bulk_changes import BulkChange
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.condition_edit import ConditionEdit
from curator.layouts import Label, Layout
from curator.layouts.point_orders import usual_orders
from curator.layouts.skeletons import skeleton_of, skeletons

if TYPE_CHECKING:
    from curator.document.query import Query

_MOST_PIXELS = 100_000
_FACTORS = (0.001, 1000)


@dataclass(frozen=True)
class Offer:
    """What the forms can offer of the open dataset."""

    layout: Layout
    classes: Mapping[Label, str]
    features: Sequence[str]
    query: Query | None


class ChangeForm(QWidget):
    """The controls of one kind of change."""

    title: ClassVar[str]
    edited = Signal()

    def __init__(self, offer: Offer) -> None:
        super().__init__()
        self.offer = offer
        self.rows = QFormLayout(self)
        self.rows.setContentsMargins(0, 0, 0, 0)
        self.rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._build()

    @staticmethod
    def suits(layout: Layout) -> bool:
        """Whether the change means anything in this layout."""
        return True

    def entered_change(self) -> BulkChange:
        """Return the change that the controls describe. Raises `CuratorError` for a bad entry."""
        raise NotImplementedError

    def _build(self) -> None:
        raise NotImplementedError

    def _check(self, text: str, is_on: bool = False) -> QCheckBox:
        box = controls.named(QCheckBox(text), text)
        box.setChecked(is_on)
        box.toggled.connect(self.edited)
        self.rows.addRow(box)
        return box

    def _choice(self, name: str, options: Mapping[str, object]) -> QComboBox:
        box = controls.choice(name, options)
        box.currentIndexChanged.connect(self.edited)
        self.rows.addRow(name, box)
        return box

    def _line(self, name: str, field: QLineEdit, hint: str) -> QLineEdit:
        controls.named(field, name).setPlaceholderText(hint)
        field.textChanged.connect(self.edited)
        self.rows.addRow(name, field)
        return field

    def _number(self, name: str, value: float, limits: tuple[float, float], suffix: str) -> QDoubleSpinBox:
        box = controls.named(QDoubleSpinBox(decimals=4 if limits is _FACTORS else 2, suffix=suffix), name)
        box.setRange(*limits)
        box.setSingleStep(0.05 if limits is _FACTORS else 1)
        box.setValue(value)
        box.valueChanged.connect(self.edited)
        self.rows.addRow(name, box)
        return box

    def _pixels(self, name: str, value: float) -> QDoubleSpinBox:
        return self._number(name, value, (-_MOST_PIXELS, _MOST_PIXELS), " px")

    def _note(self, text: str) -> None:
        self.rows.addRow(plain_text.label(text, muted=True, wrap=True))


class _BoxForm(ChangeForm):
    def __init__(self, offer: Offer) -> None:
        super().__init__(offer)
        self._inside = self._check("Keep boxes inside the image")
        classes = {name: class_ for class_, name in offer.classes.items()}
        self._class = self._choice("Class", {"Every box of each record": None, **classes})
        self.rows.setRowVisible(self._class, len(classes) > 1)

    @staticmethod
    def suits(layout: Layout) -> bool:
        return layout.boxes is not None

    def _limits(self) -> dict[str, Any]:
        return {"only_class": self._class.currentData(), "keep_inside": self._inside.isChecked()}


def _beside_boxes(layout: Layout, with_masks: bool) -> str:
    """Name the shapes that can move with the boxes."""
    kinds = {
        "landmarks": layout.landmarks,
        "polygons": layout.polygons,
        "rotated boxes": layout.rotated,
        "masks": with_masks and layout.masks.instances,
    }
    present = [kind for kind, place in kinds.items() if place]
    return "other shapes" if len(present) > 1 else "".join(present)


class _ScaleForm(_BoxForm):
    title = bulk_changes.ScaleBoxes.title

    def _build(self) -> None:
        self._x = self._number("Width", 1.1, _FACTORS, " ×")
        self._y = self._number("Height", 1.1, _FACTORS, " ×")
        others = _beside_boxes(self.offer.layout, with_masks=False)
        corner = "The image's top left corner" + f", with the {others}" * bool(others)
        self._origin = self._choice("About", {"Each box's centre": False, corner: True})

    def entered_change(self) -> BulkChange:
        from_origin = self._origin.currentData()
        return bulk_changes.ScaleBoxes(self._x.value(), self._y.value(), from_origin, **self._limits())


class _ShiftForm(_BoxForm):
    title = bulk_changes.ShiftBoxes.title

    def _build(self) -> None:
        self._x = self._pixels("Right", 0)
        self._y = self._pixels("Down", 0)
        others = _beside_boxes(self.offer.layout, with_masks=True)
        self._points = self._check(f"Move their {others or 'landmarks'} too")
        self.rows.setRowVisible(self._points, bool(others))

    def entered_change(self) -> BulkChange:
        with_landmarks = self._points.isChecked()
        return bulk_changes.ShiftBoxes(self._x.value(), self._y.value(), with_landmarks, **self._limits())


class _PadForm(_BoxForm):
    title = bulk_changes.PadBoxes.title

    def _build(self) -> None:
        self._x = self._pixels("Left and right", 4)
        self._y = self._pixels("Top and bottom", 4)

    def entered_change(self) -> BulkChange:
        return bulk_changes.PadBoxes(self._x.value(), self._y.value(), **self._limits())


class _SquareForm(_BoxForm):
    title = bulk_changes.SquareBoxes.title

    def _build(self) -> None:
        self._side = self._choice("Side", {"The longer": False, "The shorter": True})

    def entered_change(self) -> BulkChange:
        return bulk_changes.SquareBoxes(self._side.currentData(), **self._limits())


class _SwapXYForm(ChangeForm):
    title = bulk_changes.SwapXY.title

    @staticmethod
    def suits(layout: Layout) -> bool:
        return bool(layout.boxes or layout.landmarks)

    def _build(self) -> None:
        layout = self.offer.layout
        self._boxes = self._check("Of boxes", layout.boxes is not None)
        self._points = self._check("Of landmarks", layout.landmarks is not None)
        for box in (self._boxes, self._points):
            self.rows.setRowVisible(box, bool(layout.boxes and layout.landmarks))
        self._note("The stored x and y values change places. The images stay as they are.")

    def entered_change(self) -> BulkChange:
        return bulk_changes.SwapXY(self._boxes.isChecked(), self._points.isChecked())


class _PointsForm(ChangeForm):
    title = "Reorder or reduce points"

    @staticmethod
    def suits(layout: Layout) -> bool:
        return layout.landmarks is not None

    def _build(self) -> None:
        spec = self.offer.layout.landmarks
        assert spec is not None
        self._usual = usual_orders(skeleton_of(spec, spec.count))
        self._start = self._choice("Start from", {title: title for title in self._usual})
        self.rows.setRowVisible(self._start, bool(self._usual))
        self._order = self._line("New order", QLineEdit(), "Such as 1, 0, 2-4")
        self._skeleton = self._choice(
            "Skeleton", {"One that fits": None, **{name: name for name in skeletons()}}
        )
        self._note(
            "List the points to keep, by name or by number from 0. mean(36-41) makes one point of several. "
            "Another number of points changes the dataset's skeleton, and so needs all records."
        )
        self._start.currentIndexChanged.connect(self._show_usual_order)
        self._show_usual_order()

    def _show_usual_order(self) -> None:
        self._order.setText(self._usual.get(self._start.currentData(), ""))
        controls.choose(self._skeleton, None)

    def entered_change(self) -> BulkChange:
        return bulk_changes.ReorderPoints(self._order.text(), self._skeleton.currentData())


class _RedBlueForm(ChangeForm):
    title = bulk_changes.SwapRedBlue.title

    @staticmethod
    def suits(layout: Layout) -> bool:
        return layout.has_image

    def _build(self) -> None:
        self._note(
            "Raw pixels and ordinary PNGs lose nothing. A JPEG is encoded again, and loses a little detail. "
            "Other files become PNGs, without 16-bit colour or an animation's later frames."
        )
        self._allowed = self._check("Accept the losses")

    def entered_change(self) -> BulkChange:
        return bulk_changes.SwapRedBlue(self._allowed.isChecked())


class _ExpressionForm(ChangeForm):
    title = "Set a feature from an expression"

    def _build(self) -> None:
        self._feature = self._line("Feature", QLineEdit(), "An old name or a new one")
        self._feature.setCompleter(QCompleter(sorted(self.offer.features), self))
        self._expression = ConditionEdit()
        self._line("Expression", self._expression, "Such as label + 1, or box.width < 10")
        self._note(
            "Written as a filter is. With shapes or lists, it gives a value for each object. "
            "Where it is null, the record stays as it is."
        )

    def entered_change(self) -> BulkChange:
        feature = self._feature.text().strip()
        return bulk_changes.SetFromExpression(feature, self._expression.text(), self.offer.query)


FORMS: tuple[type[ChangeForm], ...] = (
    _ScaleForm,
    _ShiftForm,
    _PadForm,
    _SquareForm,
    _PointsForm,
    _SwapXYForm,
    _RedBlueForm,
    _ExpressionForm,
)
