"""Choosing a source to take out of the dataset."""

import numpy as np
from PySide6.QtWidgets import QWidget

from curator.arrays import Ints, distinct
from curator.document import Document
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.text import counted

_NOTE = "The file is not deleted, and the edits of the other sources are kept."


class RemoveSourceDialog(FormDialog):
    """Gathers the `position` of a source, and says what goes with it. It offers the source of `record`."""

    def __init__(self, parent: QWidget, document: Document, record: int) -> None:
        super().__init__(parent, "Remove a Source", "Remove", width=460)
        self.position = 0
        self._document = document
        dataset = document.dataset
        has_namesakes = len({path.name for path in dataset.paths}) < len(dataset.paths)
        options = {
            f"{source.path if has_namesakes else source.path.name} ({counted(len(source), 'record')})": at
            for at, source in enumerate(dataset.sources)
        }
        self._source = controls.choice("Source", options)
        controls.choose(self._source, int(np.searchsorted(dataset.firsts, record, "right")) - 1)
        self.form.addRow("Source", self._source)
        self.form.addRow(plain_text.label(_NOTE, muted=True, wrap=True))
        self._source.currentIndexChanged.connect(self._warn)
        self._warn()

    def gather(self) -> None:
        self.position = self._source.currentData()

    def _warn(self) -> None:
        document = self._document
        warnings = []
        if edited := self._count_in_source(document.history.touched):
            warnings.append(f"The unsaved edits of {counted(edited, 'record')} in it will be lost.")
        if tagged := self._count_in_source(distinct(*document.marks.values())):
            warnings.append(f"The tags and marks of {counted(tagged, 'record')} in it will be lost.")
        self.complain(" ".join(warnings))

    def _count_in_source(self, numbers: Ints) -> int:
        dataset = self._document.dataset
        position = self._source.currentData()
        first = dataset.firsts[position]
        return int(np.count_nonzero((numbers >= first) & (numbers < first + len(dataset.sources[position]))))
