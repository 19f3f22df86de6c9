"""Describing a dataset that does not exist yet."""

import itertools
from pathlib import Path

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPlainTextEdit, QPushButton, QWidget

from curator.adding.creating import STARTING_LAYOUTS, container_for, require_free, starting_layout
from curator.errors import CuratorError
from curator.gui.dialogs import file_dialogs
from curator.gui.widgets import controls
from curator.gui.widgets.form_dialog import FormDialog
from curator.layouts import Layout
from curator.layouts.skeletons import skeletons
from curator.layouts.store import built_in, saved


class NewDatasetDialog(FormDialog):
    """Gathers `choice`: a path that is free, and a layout with its classes."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "New Dataset", "Create", width=520)
        self.choice: tuple[Path, Layout]
        self._layouts = {name: built_in()[name] for name in STARTING_LAYOUTS}
        self._layouts |= {name: each for name, each in saved().items() if each.has_image}
        kinds = {
            f"{each.title or name} ({container_for(each).title})": name
            for name, each in self._layouts.items()
        }
        self._kind = controls.choice("Layout", kinds)
        points = {f"{name} ({len(each.points)} points)": name for name, each in skeletons().items()}
        self._skeleton = controls.choice("Landmarks", {"As the layout has them": None, **points})
        self._classes = controls.named(QPlainTextEdit(), "Classes")
        self._classes.setPlaceholderText("One to a line, or with commas between. More can be added later.")
        self._classes.setTabChangesFocus(True)
        self._classes.setFixedHeight(96)
        self._path = controls.named(QLineEdit(), "Save as")
        self._suggestion = ""
        browse = QPushButton("Browse…", autoDefault=False)
        row = QHBoxLayout()
        row.addWidget(self._path)
        row.addWidget(browse)
        self.form.addRow("Layout", self._kind)
        self.form.addRow("Landmarks", self._skeleton)
        self.form.addRow("Classes", self._classes)
        self.form.addRow("Save as", row)
        browse.clicked.connect(self._browse)
        self._kind.currentIndexChanged.connect(self._fit_to_layout)
        self._fit_to_layout()
        fields = (self._kind, self._skeleton, self._classes, self._path, browse, self.ok)
        for field, following in itertools.pairwise(fields):
            self.setTabOrder(field, following)
        self._kind.setFocus()

    def gather(self) -> None:
        text = self._classes.toPlainText().strip() if self._classes.isEnabled() else ""
        entries = text.splitlines() if "\n" in text else text.split(",")
        classes = [entry.strip() for entry in entries if entry.strip()]
        skeleton = self._skeleton.currentData() if self._skeleton.isEnabled() else None
        layout = starting_layout(self._layout, classes, skeleton)
        if not self._path.text().strip():
            raise CuratorError("Say where to save the dataset.")
        path = file_dialogs.last_folder() / Path(self._path.text().strip()).expanduser()
        require_free(path, layout)
        self.choice = (path, layout)

    @property
    def _layout(self) -> Layout:
        return self._layouts[self._kind.currentData()]

    def _fit_to_layout(self) -> None:
        layout = self._layout
        is_mtcnn = layout.traits.mtcnn_labels
        count = layout.landmarks.count if layout.landmarks else 0
        self._skeleton.setItemText(0, f"The layout's {count} points" if count else "None")
        self._skeleton.setEnabled(layout.landmarks is not None and not is_mtcnn)
        self._classes.setEnabled(not is_mtcnn)
        if self._path.text() == self._suggestion:
            self._suggestion = str(file_dialogs.last_folder() / f"train{container_for(layout).suffix}")
            self._path.setText(self._suggestion)

    def _browse(self) -> None:
        if path := file_dialogs.new_file(self, "New Dataset", self._path.text(), confirm=False):
            self._path.setText(str(path))
