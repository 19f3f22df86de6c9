"""The strip above the canvas that holds the mask tools and their settings."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSlider, QSpinBox, QToolBar, QWidget

from curator.gui.render.mask_pictures import value_colour
from curator.gui.state import mask_classes
from curator.gui.state.brush_state import LARGEST_BRUSH
from curator.gui.state.session import Session
from curator.gui.state.view_state import ViewState
from curator.gui.widgets import controls, plain_text, theme

_HIGHEST_VALUE = 65_535


class MaskBar(QToolBar):
    """Appears while a mask tool is in use. Each control hands the keys back to the canvas."""

    def __init__(self, session: Session, view: ViewState, canvas: QWidget) -> None:
        super().__init__("Mask tools")
        self.setIconSize(QSize(18, 18))
        self._session = session
        self._view = view
        self._canvas = canvas
        self._listed: object = None
        self.target = controls.choice("What to paint", {})
        self.target.setToolTip("What to paint")
        self.target.activated.connect(self._choose_target)
        self.value = self._number_box("Class value", 0, _HIGHEST_VALUE)
        self.value.valueChanged.connect(view.brush.choose_class_value)
        self.brush_size = self._number_box("Brush size", 1, LARGEST_BRUSH)
        self.brush_size.setSuffix(" px")
        self.brush_size.valueChanged.connect(view.brush.set_size)
        self.opacity = controls.named(QSlider(Qt.Orientation.Horizontal), "Mask opacity")
        self.opacity.setToolTip("Mask opacity")
        self.opacity.setRange(0, 100)
        self.opacity.setFixedWidth(70)
        self.opacity.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.opacity.valueChanged.connect(view.brush.set_opacity)
        self._class_controls = [self.addWidget(self.target), self.addWidget(self.value)]
        self._after_size = self.addSeparator()
        self.insertWidget(self._after_size, self.brush_size)
        self.addWidget(plain_text.label("Opacity ", muted=True))
        self.addWidget(self.opacity)
        view.changed.connect(self.refresh)
        session.shown_changed.connect(self.refresh)

    def add_buttons(self, tools: list[QAction], tip: QAction, style: QAction) -> None:
        """Put the tools first, the shape of the tip beside its size, and the style beside the opacity."""
        self.insertActions(self._class_controls[0], tools)
        self.insertSeparator(self._class_controls[0])
        self.insertAction(self._after_size, tip)
        self.addAction(style)

    def _number_box(self, name: str, lowest: int, highest: int) -> QSpinBox:
        box = controls.named(QSpinBox(), name)
        box.setToolTip(name)
        box.setRange(lowest, highest)
        box.setKeyboardTracking(False)
        box.lineEdit().returnPressed.connect(self._canvas.setFocus)
        return box

    def _choose_target(self) -> None:
        self._view.brush.choose_class_value(self.target.currentData())
        self._canvas.setFocus()

    def refresh(self) -> None:
        is_wanted = self._session.is_open and self._view.tools.current.paints_masks
        self.setVisible(is_wanted)
        if not is_wanted:
            self._listed = None
            return
        brush = self._view.brush
        has_classes = bool(self._session.layout.masks.classes)
        self._class_controls[0].setVisible(has_classes)
        self._class_controls[1].setVisible(brush.class_value is not None)
        if has_classes:
            self._list_targets()
        shown = (
            (self.value, brush.class_value or 0),
            (self.brush_size, brush.size),
            (self.opacity, brush.opacity),
        )
        for control, number in shown:
            with QSignalBlocker(control):
                control.setValue(number)

    def _list_targets(self) -> None:
        session = self._session
        chosen = self._view.brush.class_value
        if self._listed == (session.shown, chosen):
            return
        self._listed = (session.shown, chosen)
        self.target.clear()
        if session.layout.masks.instances:
            self.target.addItem("Objects", None)
        for value, name in mask_classes.offered_values(session, chosen).items():
            swatch = theme.colour_swatch(value_colour(value, session.layout.masks.ignore))
            self.target.addItem(swatch, name, value)
        controls.choose(self.target, chosen)
