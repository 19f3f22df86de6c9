"""Choosing a model, and the records to run it on."""

from collections.abc import Mapping

from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from curator.arrays import Ints
from curator.errors import CuratorError
from curator.gui.dialogs import file_dialogs
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.models.classes import parse_renames

_NOTE = "You can go on working meanwhile. Results are cached, so a run that is stopped goes on where it was."
_FIRST_SAMPLE = 1000
_LARGEST_SAMPLE = 99_999_999
Scopes = Mapping[str, Ints | None]
"""Sets of records, by name. None stands for all."""


class RunModelDialog(FormDialog):
    """Gathers a `model`, the `numbers` of some records, and the size of a `sample` of those, if any."""

    def __init__(self, parent: QWidget, title: str, verb: str, model: str, scopes: Scopes) -> None:
        super().__init__(parent, title, verb, width=480)
        self.model = model
        self.numbers: Ints | None = None
        self.sample: int | None = None
        self._scopes = scopes
        self._model_field = controls.named(QLineEdit(model), "Model")
        self._model_field.setToolTip("A name on the Hugging Face hub, or a folder")
        self._scope_choice = controls.choice("Records", {name: name for name in scopes})
        self._sample_check = QCheckBox("Only a random sample of")
        self._sample_field = controls.named(QSpinBox(minimum=1, maximum=_LARGEST_SAMPLE), "Sample")
        self._sample_field.setValue(_FIRST_SAMPLE)
        self._sample_field.setEnabled(False)
        self._sample_check.toggled.connect(self._sample_field.setEnabled)
        self.form.addRow(
            "Model", controls.row(self._model_field, controls.push_button("Folder…", self._browse))
        )
        self.form.addRow("Records", self._scope_choice)
        self.form.addRow("", controls.row(self._sample_check, self._sample_field, stretched=None))
        self.column.insertWidget(1, plain_text.label(_NOTE, muted=True, wrap=True))

    def gather(self) -> None:
        self.model = self._model_field.text().strip()
        if not self.model:
            raise CuratorError("Give a model's name, or choose its folder.")
        self.numbers = self._scopes[self._scope_choice.currentData()]
        self.sample = self._sample_field.value() if self._sample_check.isChecked() else None

    def _browse(self) -> None:
        if folder := file_dialogs.folder(self, "Choose a Model's Folder"):
            self._model_field.setText(str(folder))


class EmbedDialog(RunModelDialog):
    """Also gathers whether to embed the `objects`, instead of the images."""

    def __init__(self, parent: QWidget, model: str, scopes: Scopes, has_boxes: bool) -> None:
        super().__init__(parent, "Compute Embeddings", "Embed", model, scopes)
        self.objects = False
        self._subject_choice = controls.choice("Embed", {"Each image": False, "Each box": True})
        self.form.insertRow(1, "Embed", self._subject_choice)
        self.form.setRowVisible(1, has_boxes)

    def gather(self) -> None:
        super().gather()
        self.objects = self._subject_choice.currentData()


class DetectDialog(RunModelDialog):
    """Also gathers `renames`, from the model's class names to the dataset's."""

    def __init__(self, parent: QWidget, model: str, scopes: Scopes) -> None:
        super().__init__(parent, "Run a Detector", "Run", model, scopes)
        self.renames: dict[str, str] = {}
        self._pairs_field = controls.named(
            QLineEdit(placeholderText="motorcycle=motorbike, …"), "Pair classes"
        )
        self._pairs_field.setToolTip("The model's name and yours, for classes whose names differ")
        self.form.addRow("Pair classes", self._pairs_field)

    def gather(self) -> None:
        super().gather()
        self.renames = parse_renames(self._pairs_field.text())
