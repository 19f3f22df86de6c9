"""Choosing a skeleton, and defining a new one."""

import re
from dataclasses import replace

from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QPlainTextEdit, QPushButton, QWidget

from curator.errors import CuratorError
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.layouts.skeletons import Skeleton, save_skeleton, skeletons
from curator.layouts.stated_skeletons import pairs_by_name

_USUAL_SKELETON = "face-5"
_LEFTS = {"Not stated": None, "The subject's left": "subject", "The image's left": "image"}
_NOTE = (
    "Points whose names differ only in “left” and “right” change places in a mirror. "
    "An edge is a chain of names."
)


class SkeletonPicker(QWidget):
    """A choice among the known skeletons, with a button that defines another."""

    def __init__(self, is_optional: bool) -> None:
        super().__init__()
        self._is_optional = is_optional
        self.choice = controls.named(QComboBox(), "Skeleton")
        new = QPushButton("New…", autoDefault=False)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.choice, 1)
        row.addWidget(new)
        self.setFocusPolicy(self.choice.focusPolicy())  # Else its label's key would pass it over.
        self.setFocusProxy(self.choice)
        new.clicked.connect(self._define)
        self.choose(None if is_optional else _USUAL_SKELETON)

    @property
    def chosen(self) -> str | None:
        """The name of the chosen skeleton."""
        name: str | None = self.choice.currentData()
        return name

    def choose(self, name: str | None) -> None:
        """List the skeletons afresh, and choose one."""
        self.choice.clear()
        if self._is_optional:
            self.choice.addItem("None", None)
        for skeleton in skeletons().values():
            self.choice.addItem(f"{skeleton.name} ({len(skeleton.points)} points)", skeleton.name)
        if name and name not in skeletons():  # The data defines it.
            self.choice.addItem(name, name)
        self.choice.setCurrentIndex(max(self.choice.findData(name), 0))

    def _define(self) -> None:
        dialog = SkeletonDialog(self)
        if dialog.run():
            self.choose(dialog.name.text().strip())


class SkeletonDialog(FormDialog):
    """Adds a skeleton to the user's own. It stays open if the skeleton cannot be stored."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "New Skeleton", "Save", width=440)
        self.name = controls.named(QLineEdit(), "Name")
        self.points = controls.named(QPlainTextEdit(tabChangesFocus=True), "Points")
        self.points.setPlaceholderText("nose\nleft_ear\nright_ear")
        self.edges = controls.named(QLineEdit(placeholderText="left_ear nose right_ear, …"), "Edges")
        self.left = controls.choice("Left means", _LEFTS)
        self.form.addRow("&Name", self.name)
        self.form.addRow("&Points", self.points)
        self.form.addRow("&Edges", self.edges)
        self.form.addRow("&Left means", self.left)
        self.form.addRow(plain_text.label(_NOTE, muted=True, wrap=True))

    def gather(self) -> None:
        skeleton = _parse_skeleton(self.name.text().strip(), self.points.toPlainText(), self.edges.text())
        if skeleton.name in skeletons():
            raise CuratorError("There is a skeleton of that name already.")
        save_skeleton(replace(skeleton, left=self.left.currentData()))


def _parse_skeleton(name: str, points_text: str, edges_text: str) -> Skeleton:
    points = re.findall(r"[^\s,]+", points_text)
    chains = [chain.split() for chain in edges_text.split(",") if chain.strip()]
    if len(set(points)) < len(points):
        raise CuratorError("Two points have the same name.")
    if unknown := [point for chain in chains for point in chain if point not in points]:
        raise CuratorError(f"No point is named “{unknown[0]}”.")
    edges = tuple(tuple(map(points.index, chain)) for chain in chains)
    return Skeleton(name, tuple(points), edges, pairs_by_name(points))
