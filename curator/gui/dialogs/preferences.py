"""The Settings dialog."""

from PySide6.QtWidgets import QLineEdit, QWidget

from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.jobs.cluster import cluster_at

_NOTE = (
    "Scans, checks and exports run on this Dask cluster, whose workers must see the same files or buckets. "
    "Leave it empty to run them on this machine."
)


class SettingsDialog(FormDialog):
    """Gathers the address of a `scheduler`, which is empty for none."""

    def __init__(self, parent: QWidget, scheduler: str) -> None:
        super().__init__(parent, "Settings")
        self.scheduler = scheduler
        self._address = controls.named(QLineEdit(scheduler, placeholderText="tcp://head:8786"), "Scheduler")
        self.form.addRow("Scheduler", self._address)
        self.form.addRow(plain_text.label(_NOTE, muted=True, wrap=True))
        self._address.setFocus()

    def gather(self) -> None:
        """Read the address, and check only its spelling. Each job connects for itself, off the GUI thread."""
        self.scheduler = self._address.text().strip()
        cluster_at(self.scheduler)
