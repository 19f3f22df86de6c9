"""Choosing how plain Examples will store boxes and landmarks."""

from PySide6.QtWidgets import QComboBox, QWidget

from curator.gui.dialogs.skeleton import SkeletonPicker
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.layouts import Layout
from curator.layouts.annotation_features import with_annotation_features

_TARGETS = {
    "object-detection": "Any number, with classes (Object Detection API)",
    "roi-pixels": "One, as corners in pixels (image/roi)",
    "roi-fractions": "One, as corners in fractions (image/roi)",
    "mtcnn": "One, as MTCNN's offsets (image/roi)",
}


class AnnotatingDialog(FormDialog):
    """Gathers the `target` layout for boxes and the `skeleton` for landmarks, and lists the new features."""

    def __init__(self, parent: QWidget, layout: Layout, needs_landmarks: bool) -> None:
        super().__init__(parent, "Add Annotation Features", "Add", width=520)
        self._layout = layout
        self.target = "object-detection"
        self.skeleton: str | None = None
        self.boxes = controls.named(QComboBox(), "Boxes")
        for name, title in _TARGETS.items():
            self.boxes.addItem(title, name)
        self.boxes.setCurrentIndex(1 if layout.landmarks else 0)
        self.landmarks = SkeletonPicker(is_optional=not needs_landmarks)
        text = (
            f"These records have no place for {'landmarks' if needs_landmarks else 'boxes'} yet. "
            "Every record gets the features below, with defaults that mean “none”."
        )
        self.form.addRow(plain_text.label(text, wrap=True))
        self.form.addRow("&Boxes", self.boxes)
        self.form.addRow("&Landmarks", self.landmarks)
        self.form.setRowVisible(self.boxes, layout.boxes is None)
        self.form.setRowVisible(self.landmarks, layout.landmarks is None)
        self._features = plain_text.label(muted=True)
        self.form.addRow("Features", self._features)
        self.boxes.currentIndexChanged.connect(self._preview)
        self.landmarks.choice.currentIndexChanged.connect(self._preview)
        self._preview()
        first_field = self.landmarks if layout.boxes else self.boxes
        first_field.setFocus()

    def gather(self) -> None:
        self.target = self.boxes.currentData()
        self.skeleton = self.landmarks.chosen
        _, features = with_annotation_features(self._layout, self.target, self.skeleton)
        self._features.setText("\n".join(features))

    def _preview(self) -> None:
        self.complain("")
        with self.complaining():
            self.gather()
        self.adjustSize()
