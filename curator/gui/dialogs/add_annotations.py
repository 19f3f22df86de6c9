"""Choosing how plain Examples will store boxes, landmarks and other shapes."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from curator.errors import CuratorError
from curator.gui.dialogs.skeleton import SkeletonPicker
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.layouts import Layout
from curator.layouts.annotation_features import missing_shapes, with_annotation_features, with_shape_features
from curator.messages import Changes

_TARGETS = {
    "object-detection": "Any number, with classes (Object Detection API)",
    "roi-pixels": "One, as corners in pixels (image/roi)",
    "roi-fractions": "One, as corners in fractions (image/roi)",
    "mtcnn": "One, as MTCNN's offsets (image/roi)",
}


class AnnotatingDialog(FormDialog):
    """Gathers the `outcome`: a layout with more places, and the features that every record gains."""

    def __init__(self, parent: QWidget, layout: Layout, needed: str | None) -> None:
        """`needed` is the kind that the user has tried to draw, if any."""
        super().__init__(parent, "Add Annotation Features", "Add", width=520)
        self._layout = layout
        self.outcome: tuple[Layout, Changes] = (layout, {})
        self.boxes = self._make_boxes_choice(needed)
        self.landmarks = SkeletonPicker(is_optional=needed != "landmarks")
        self.shapes = {kind: QCheckBox(kind.capitalize()) for kind in missing_shapes(layout)}
        text = "Every record gets the features below, with defaults that mean “none”."
        if needed:
            text = f"These records have no place for {needed} yet. {text}"
        self.form.addRow(plain_text.label(text, wrap=True))
        self.form.addRow("&Boxes", self.boxes)
        self.form.addRow("&Landmarks", self.landmarks)
        has_only_outlines = layout.boxes is None and bool(layout.polygons or layout.rotated)
        self.form.setRowVisible(self.boxes, layout.boxes is None and not has_only_outlines)
        self.form.setRowVisible(self.landmarks, layout.landmarks is None and not has_only_outlines)
        if self.shapes and needed not in ("boxes", "landmarks"):
            self.form.addRow("Shapes", controls.row(*self.shapes.values(), stretched=None))
        self._features = plain_text.label(muted=True)
        self.form.addRow("Features", self._features)
        for kind, box in self.shapes.items():
            box.setChecked(kind == needed)
            box.setEnabled(kind != needed)
            box.toggled.connect(self._preview)
        self.boxes.currentIndexChanged.connect(self._preview)
        self.landmarks.choice.currentIndexChanged.connect(self._preview)
        self._preview()
        first_field = self.landmarks if layout.boxes else self.boxes
        first_field.setFocus()

    def gather(self) -> None:
        self.outcome = self._entered()
        if not self.outcome[1]:
            raise CuratorError("Choose something to add.")

    def _make_boxes_choice(self, needed: str | None) -> QComboBox:
        """List the layouts of boxes. None is a choice too, unless what is needed cannot do without."""
        layout = self._layout
        boxes = controls.named(QComboBox(), "Boxes")
        for name, title in _TARGETS.items():
            boxes.addItem(title, name)
        boxes.setCurrentIndex(1 if layout.landmarks else 0)
        if needed not in ("boxes", "landmarks"):
            boxes.addItem("None", None)
            if layout.boxes is None and (needed == "class masks" or not layout.holds_one_object):
                boxes.setCurrentIndex(len(_TARGETS))
        return boxes

    def _entered(self) -> tuple[Layout, Changes]:
        layout = self._layout
        features: Changes = {}
        if target := self.boxes.currentData():
            layout, features = with_annotation_features(layout, target, self.landmarks.chosen)
        elif layout.landmarks is None and self.landmarks.chosen:
            raise CuratorError("Landmarks are stored beside boxes. Add those too.")
        kinds = [kind for kind, box in self.shapes.items() if box.isChecked()]
        layout, more = with_shape_features(layout, kinds)
        return layout, {**features, **more}

    def _preview(self) -> None:
        self.complain("")
        self._features.clear()
        with self.complaining():
            self._features.setText("\n".join(self._entered()[1]))
        self.adjustSize()
