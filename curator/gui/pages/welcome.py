"""The window with nothing open: a drop target, the sample, and recent datasets, those with edits first."""

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QLabel, QPushButton, QVBoxLayout

from curator.document.journal.waiting import datasets_with_edits
from curator.gui.state.settings import Settings
from curator.gui.widgets import plain_text, theme
from curator.gui.widgets.panel import Panel
from curator.gui.widgets.tables import Cell, ListTable, RowsModel
from curator.gui.workers.tasks import Tasks
from curator.remote import identity, locate

_CENTRE = Qt.AlignmentFlag.AlignCenter
_MOST_RECENT = 6
_KINDS = (
    "TFRecord, Caffe, COCO, VOC, YOLO, or a folder of images\n"
    "Also WebDataset, Parquet, Arrow, RecordIO, HDF5 and ArrayRecord"
)


class Welcome(Panel):
    """The first page. The window around it takes the drops."""

    recent_chosen = Signal(object)
    """The paths of a recent dataset."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self.tasks = Tasks(self, "journals")
        self._recent_paths: list[list[str]] = []
        self._buttons = QHBoxLayout()
        self._buttons.setAlignment(_CENTRE)
        self._model = RowsModel("Recent", "", "")
        self.recent = ListTable(self._model, "Recent datasets", "", stretched=1)
        self.recent.setColumnWidth(0, 210)
        self.recent.setColumnWidth(2, 130)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setCursor(Qt.CursorShape.PointingHandCursor)
        self._arrange()
        self.recent.clicked.connect(self._on_chosen)
        self.recent.activated.connect(self._on_chosen)

    def add_button(self, action: QAction) -> None:
        """Offer an action as a large button."""
        button = QPushButton(action.icon(), " " + action.text().replace("&", ""))
        button.setMinimumSize(150, 34)
        button.clicked.connect(action.trigger)
        self._buttons.addWidget(button)

    def refresh(self) -> None:
        self.tasks.forget()
        self.tasks.submit(datasets_with_edits, self._list)

    def _list(self, with_edits: list[list[str]]) -> None:
        places = self._settings.places()
        known = {tuple(identity(locate(path)) for path in place["paths"]): place for place in places}
        waiting = [
            known.get(tuple(paths)) or {"paths": paths, "name": locate(paths[0]).name} for paths in with_edits
        ]
        others = [place for place in places if place not in waiting]
        listed = [*waiting, *others[: max(_MOST_RECENT - len(waiting), 0)]]
        self._recent_paths = [place["paths"] for place in listed]
        rows = []
        for place in listed:
            folder = Cell(str(locate(place["paths"][0]).parent), muted=True)
            state = Cell("Edits waiting", theme.icon("editor")) if place in waiting else Cell()
            rows.append([Cell(place["name"]), folder, state])
        self.recent.setColumnHidden(2, not waiting)
        self._model.show_rows(rows)
        rows_height = self.recent.verticalHeader().defaultSectionSize() * min(len(rows), _MOST_RECENT)
        self.recent.setFixedHeight(rows_height + self.recent.horizontalHeader().sizeHint().height() + 4)
        self.recent.setVisible(bool(rows))

    def _arrange(self) -> None:
        logo = QLabel(pixmap=theme.icon("curator").pixmap(84, 84))
        title = plain_text.label("Drop a dataset here")
        font = title.font()
        font.setPointSizeF(font.pointSizeF() * 1.8)
        title.setFont(font)
        kinds = plain_text.label(_KINDS, muted=True)
        kinds.setAlignment(_CENTRE)

        target = QFrame()
        target.setObjectName("dropTarget")
        target.setFixedWidth(720)
        inside = QVBoxLayout(target)
        inside.setContentsMargins(36, 36, 36, 32)
        inside.setSpacing(12)
        for label in (logo, title, kinds):
            label.setAlignment(_CENTRE)
            inside.addWidget(label)
        inside.addSpacing(6)
        inside.addLayout(self._buttons)
        inside.addWidget(self.recent)
        around = QGridLayout()
        around.addWidget(target, 0, 0, _CENTRE)
        self.column.addLayout(around)

    def _on_chosen(self, index: QModelIndex) -> None:
        self.recent_chosen.emit(self._recent_paths[index.row()])
