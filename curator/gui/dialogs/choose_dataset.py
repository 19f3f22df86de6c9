"""Choosing a second dataset: files, a set of shards, a folder, a glob or a URL."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from curator.dataset.paths import siblings
from curator.errors import CuratorError
from curator.gui.dialogs import file_dialogs
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.remote import is_remote, locate
from curator.text import counted


class ChooseDatasetDialog(FormDialog):
    """Gathers the `paths` of one dataset. Whether they can be opened is for the caller's job to find."""

    def __init__(self, parent: QWidget, title: str, verb: str, note: str = "") -> None:
        super().__init__(parent, title, verb, width=560)
        self.paths: list[Path] = []
        self._picked: list[Path] = []
        """What was chosen in a file dialog or dropped. Typing forgets it."""
        self._field = controls.named(QLineEdit(), "Dataset")
        self._field.setPlaceholderText("A file, folder, glob, name@N or URL. You can drop it here.")
        self._field.setAcceptDrops(False)  # So that dropped files reach the dialog.
        self._all_shards = controls.named(QCheckBox(), "All shards")
        self._all_shards.setChecked(True)
        files = controls.push_button("Files…", self._pick_files)
        folder = controls.push_button("Folder…", self._pick_folder)
        if note:
            self.form.addRow(plain_text.label(note, wrap=True))
        self.form.addRow(controls.row(self._field, files, folder))
        self.form.addRow(self._all_shards)
        self._all_shards.hide()
        self._field.textEdited.connect(self._forget_picked)
        self.setAcceptDrops(True)
        self._field.setFocus()

    def gather(self) -> None:
        named = self._named_paths()
        if not named:
            raise CuratorError("Choose a dataset.")
        shards = _shards_beside(named)
        self.paths = shards if shards and self._all_shards.isChecked() else named

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        controls.accept_files(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self._take(controls.accept_files(event))

    def _named_paths(self) -> list[Path]:
        text = self._field.text().strip()
        if self._picked or not text:
            return self._picked
        return [locate(os.path.expanduser(text))]  # noqa: PTH111 - A URL is no `Path` yet.

    def _pick_files(self) -> None:
        self._take(file_dialogs.existing_files(self, self.windowTitle()))

    def _pick_folder(self) -> None:
        if folder := file_dialogs.folder(self, self.windowTitle()):
            self._take([folder])

    def _take(self, paths: list[Path]) -> None:
        if not paths:
            return
        self._picked = paths
        others = f" and {counted(len(paths) - 1, 'more file')}" if len(paths) > 1 else ""
        self._field.setText(f"{paths[0]}{others}")
        self._offer_shards()

    def _forget_picked(self) -> None:
        self._picked = []
        self._offer_shards()

    def _offer_shards(self) -> None:
        shards = []
        with suppress(CuratorError):  # A URL that is half typed.
            shards = _shards_beside(self._named_paths())
        self._all_shards.setText(f"Take all {len(shards):,} shards of this set")
        self._all_shards.setVisible(bool(shards))


def _shards_beside(paths: Sequence[Path]) -> list[Path]:
    """List the whole set, if the paths are one local shard of several."""
    if len(paths) != 1 or is_remote(paths[0]) or not os.path.isfile(paths[0]):  # noqa: PTH113 - It never raises.
        return []
    shards = siblings(paths[0])
    return shards if len(shards) > 1 else []


def choose_dataset(parent: QWidget, title: str, verb: str, note: str = "") -> list[Path]:
    """Ask for a dataset, and return its paths for `open_document`. There are none after Cancel."""
    dialog = ChooseDatasetDialog(parent, title, verb, note)
    return dialog.paths if dialog.run() else []
