"""A slider for a confidence, with its value beside it."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QSlider, QWidget

from curator.gui.widgets import controls, plain_text

_STEPS = 100


class ConfidenceSlider(QWidget):
    """Chooses a number from 0 to 1."""

    chosen = Signal(float)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.slider = controls.named(QSlider(Qt.Orientation.Horizontal), name)
        self.slider.setRange(0, _STEPS)
        self.slider.setMinimumWidth(70)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setToolTip("Show and count the predictions from this confidence on")
        self._value = plain_text.label()
        row = QHBoxLayout(self)
        row.setContentsMargins(6, 2, 6, 2)
        row.addWidget(self._value)
        row.addWidget(self.slider, 1)
        self.slider.valueChanged.connect(lambda value: self.chosen.emit(value / _STEPS))

    def show_confidence(self, confidence: float) -> None:
        self._value.setText(f"Confidence {confidence:.2f}")
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(confidence * _STEPS))
