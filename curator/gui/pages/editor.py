"""The editor page: tools above the canvas, and the frame slider and filmstrip below it."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QFormLayout,
    QHBoxLayout,
    QMenu,
    QPushButton,
    QSlider,
    QToolBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
    QWidgetAction,
)

from curator.gui.browse.filmstrip import Filmstrip
from curator.gui.canvas.canvas import Canvas
from curator.gui.canvas.viewport import Viewport
from curator.gui.pages.finding_notice import FindingNotice
from curator.gui.pages.mask_bar import MaskBar
from curator.gui.pages.note_line import NoteLine
from curator.gui.pages.proposal_bar import ProposalBar
from curator.gui.state.finding_selection import FindingSelection
from curator.gui.state.prediction_state import PredictionState
from curator.gui.state.session import Session
from curator.gui.state.view_state import ViewState
from curator.gui.widgets import controls, plain_text, theme

_LOWEST_WITH_FILMSTRIP = 700
"""In a lower page the image needs the filmstrip's room, unless the user asks for the strip."""


class EditorPage(QWidget):
    """One record, large, with all that is needed to edit it and to move on."""

    def __init__(self, session: Session, view: ViewState) -> None:
        super().__init__()
        self.canvas = Canvas(session, view)
        self.mask_bar = MaskBar(session, view, self.canvas)
        self.filmstrip = Filmstrip(session)
        self.frames = FramePicker(session)
        self.notice = FindingNotice()
        self.proposal = ProposalBar()
        self.note = NoteLine(session)
        self.tone = ToneButton(self.canvas)
        self.tools = QToolBar("Editor tools")
        self.tools.setIconSize(QSize(18, 18))
        self.tools.setStyleSheet("QToolBar { padding: 0 4px } QToolBar > QToolButton { padding: 1px 4px }")
        self.filmstrip_button = controls.icon_button("filmstrip", "Show the filmstrip")
        self.filmstrip_button.setCheckable(True)
        self.filmstrip_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._is_filmstrip_chosen = False
        strip_holder = controls.row(self.filmstrip)
        strip_holder.hide()
        self.filmstrip_button.toggled.connect(strip_holder.setVisible)
        self.filmstrip_button.clicked.connect(self._keep_filmstrip_choice)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.tools)
        for widget in (
            self.mask_bar,
            self.canvas,
            self.notice,
            self.proposal,
            self.note,
            self.frames,
            strip_holder,
        ):
            column.addWidget(widget, 1 if widget is self.canvas else 0)
        self.setFocusProxy(self.canvas)
        for strip in (self.mask_bar, self.note, self.frames):  # Until now, each would have been a window.
            strip.refresh()
        self.filmstrip.rearrange()

    def show_advice(self, findings: FindingSelection, predictions: PredictionState) -> None:
        """Show the current finding and the model's proposal. If they are the same, it is said once."""
        finding = None if predictions.proposes(findings.current) else findings.current
        self.notice.show_finding(finding, len(findings.of_current_record))
        self.proposal.show_proposal(predictions)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self._is_filmstrip_chosen:
            self.filmstrip_button.setChecked(self.height() >= _LOWEST_WITH_FILMSTRIP)

    def _keep_filmstrip_choice(self) -> None:
        self._is_filmstrip_chosen = True


class FramePicker(QWidget):
    """A slider that chooses among a record's images. It appears only if there are several."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.slider = controls.named(QSlider(Qt.Orientation.Horizontal), "Frame")
        self.slider.setPageStep(1)
        self.slider.setTickPosition(QSlider.TickPosition.TicksBelow)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._title = plain_text.label()
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 4, 10, 4)
        row.addWidget(self.slider, 1)
        row.addWidget(self._title)
        self.slider.valueChanged.connect(session.show_frame)
        session.shown_changed.connect(self.refresh)

    def refresh(self) -> None:
        frame = self._session.shown.frame if self._session.shown else None
        self.setVisible(frame is not None and frame.count > 1)
        if frame is not None and frame.count > 1:
            self._title.setText(f"{frame.title[-60:]}  ({frame.number + 1} of {frame.count})")
            with QSignalBlocker(self.slider):
                self.slider.setRange(0, frame.count - 1)
                if not self.slider.isSliderDown():
                    self.slider.setValue(frame.number)


class ToneButton(QToolButton):
    """A button whose menu sets the brightness and contrast of the display."""

    def __init__(self, viewport: Viewport) -> None:
        super().__init__()
        self._viewport = viewport
        self.setIcon(theme.icon("brightness"))
        self.setToolTip("Brightness and contrast (display only)")
        self.setAccessibleName("Brightness and contrast")
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        panel = QWidget()
        form = QFormLayout(panel)
        self._brightness = self._add_slider(form, "Brightness")
        self._contrast = self._add_slider(form, "Contrast")
        reset = QPushButton("Reset")
        reset.clicked.connect(self._reset)
        form.addRow(plain_text.label("Display only", muted=True), reset)
        holder = QWidgetAction(self)
        menu = QMenu(self)
        holder.setDefaultWidget(panel)
        menu.addAction(holder)
        self.setMenu(menu)

    def _add_slider(self, form: QFormLayout, name: str) -> QSlider:
        slider = controls.named(QSlider(Qt.Orientation.Horizontal), name)
        slider.setRange(-100, 100)
        slider.setMinimumWidth(160)
        slider.valueChanged.connect(self._apply)
        form.addRow(name, slider)
        return slider

    def _apply(self) -> None:
        self._viewport.set_tone(self._brightness.value() / 100, self._contrast.value() / 100)
        changed = self._brightness.value() or self._contrast.value()
        self.setIcon(theme.icon("brightness", theme.WARNING.name() if changed else None))

    def _reset(self) -> None:
        self._brightness.setValue(0)
        self._contrast.setValue(0)
