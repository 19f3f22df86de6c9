"""Choosing how plain Examples will store boxes and landmarks, and defining a skeleton."""

import re

from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QPlainTextEdit, QPushButton, QWidget

from curator.errors import CuratorError
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.layouts import Layout
from curator.layouts.annotation_features import with_annotation_features
from curator.layouts.skeletons import Skeleton, save_skeleton, skeletons

_TARGETS = {
    "object-detection": "Any number, with classes (Object Detection API)",
    "roi-pixels": "One, as corners in pixels (image/roi)",
    "roi-fractions": "One, as corners in fractions (image/roi)",
    "mtcnn": "One, as MTCNN's offsets (image/roi)",
}


class SkeletonPicker(QWidget):
    def __init__(self, nothing: str | None) -> None:
        """`nothing` names the choice of no skeleton, if that is allowed."""
        super().__init__()
        self._nothing = nothing
        self.choice = controls.named(QComboBox(), "Skeleton")
        new = QPushButton("New…", autoDefault=False)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.choice, 1)
        row.addWidget(new)
        new.clicked.connect(self._define)
        self.choose(None if nothing else "face-5")

    @property
    def chosen(self) -> str | None:
        name: str | None = self.choice.currentData()
        return name

    def choose(self, name: str | None) -> None:
        self.choice.clear()
        if self._nothing:
            self.choice.addItem(self._nothing, None)
        for skeleton in skeletons().values():
            self.choice.addItem(f"{skeleton.name} ({len(skeleton.points)} points)", skeleton.name)
        self.choice.setCurrentIndex(max(self.choice.findData(name), 0))

    def _define(self) -> None:
        dialog = SkeletonDialog(self)
        if dialog.run():
            self.choose(dialog.name.text().strip())


class AnnotatingDialog(FormDialog):
    def __init__(self, parent: QWidget, layout: Layout, needs_landmarks: bool) -> None:
        super().__init__(parent, "Add Annotation Features", "Add", width=520)
        self._layout = layout
        self.target = "object-detection"
        self.skeleton: str | None = None
        self.boxes = controls.named(QComboBox(), "Boxes")
        for name, title in _TARGETS.items():
            self.boxes.addItem(title, name)
        self.boxes.setCurrentIndex(1 if layout.landmarks else 0)
        self.landmarks = SkeletonPicker(None if needs_landmarks else "None")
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

    def gather(self) -> None:
        self.target, self.skeleton = self.boxes.currentData(), self.landmarks.chosen
        self._features.setText(
            "\n".join(with_annotation_features(self._layout, self.target, self.skeleton)[1])
        )

    def _preview(self) -> None:
        try:
            self.gather()
            self.complain("")
        except CuratorError as error:
            self.complain(str(error))
        self.adjustSize()


class SkeletonDialog(FormDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "New Skeleton", "Save", width=440)
        self.name = controls.named(QLineEdit(), "Name")
        self.points = controls.named(QPlainTextEdit(tabChangesFocus=True), "Points")
        self.points.setPlaceholderText("nose\nleft_ear\nright_ear")
        self.edges = controls.named(QLineEdit(placeholderText="left_ear nose right_ear, …"), "Edges")
        self.form.addRow("&Name", self.name)
        self.form.addRow("&Points", self.points)
        self.form.addRow("&Edges", self.edges)
        note = (
            "Points whose names differ only in “left” and “right” change places in a mirror. "
            "An edge is a chain of names."
        )
        self.form.addRow(plain_text.label(note, muted=True, wrap=True))

    def gather(self) -> None:
        points = re.findall(r"[^\s,]+", self.points.toPlainText())
        chains = [chain.split() for chain in self.edges.text().split(",") if chain.strip()]
        if len(set(points)) < len(points):
            raise CuratorError("Two points have the same name.")
        if unknown := [name for chain in chains for name in chain if name not in points]:
            raise CuratorError(f"No point is named “{unknown[0]}”.")
        if self.name.text().strip() in skeletons():
            raise CuratorError("There is a skeleton of that name already.")
        twins = [(name, name.replace("left", "right")) for name in points if "left" in name]
        pairs = tuple((points.index(left), points.index(right)) for left, right in twins if right in points)
        edges = tuple(tuple(map(points.index, chain)) for chain in chains)
        save_skeleton(Skeleton(self.name.text().strip(), tuple(points), edges, pairs))
