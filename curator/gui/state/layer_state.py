"""The read-only annotation that is drawn beside the record's own."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from curator.arrays import Floats
from curator.document.layers import AnnotationLayer
from curator.geometry import Box
from curator.gui.state.session import Session
from curator.gui.workers.tasks import LatestTask
from curator.layouts import Annotation


@dataclass(frozen=True, eq=False)
class PredictedBoxes:
    """A model's boxes in the frame on show, and the change that a key would accept."""

    corners: Floats
    captions: Sequence[str]
    proposed: Floats | None = None
    proposed_caption: str = ""


class LayerState(QObject):
    """Holds a layer, and reads its objects for the frame on show off the GUI thread."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.layer: AnnotationLayer | None = None
        self.annotation: Annotation | None = None
        """The layer's objects for the frame on show."""
        self.predicted: PredictedBoxes | None = None
        self.task = LatestTask(self, "layer")
        self._session = session
        self._place: tuple[int, int] | None = None
        session.shown_changed.connect(self._read)

    @property
    def proposed_box(self) -> Box | None:
        """The place of the change that a model proposes."""
        corners = self.predicted.proposed if self.predicted else None
        return None if corners is None else Box(*corners.tolist())

    def set_layer(self, layer: AnnotationLayer | None) -> None:
        """Draw this layer from now on, or none."""
        self.layer = layer
        self._read()

    def set_predicted(self, predicted: PredictedBoxes | None) -> None:
        self.predicted = predicted
        self.changed.emit()

    def _read(self) -> None:
        shown = self._session.shown
        layer = self.layer
        self.task.forget()
        place = (shown.number, shown.frame.number) if shown and layer else None
        if place != self._place:
            self._place = place
            self._show(None)
        if shown and layer:
            self.task.start(
                lambda progress: layer.annotation(shown.number, shown.frame),
                self._show,
                lambda error: self._show(None),
            )

    def _show(self, annotation: Annotation | None) -> None:
        self.annotation = annotation
        self.changed.emit()
