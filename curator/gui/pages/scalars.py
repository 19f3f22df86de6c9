"""The scalars of a TensorBoard event file, as a plot."""

from functools import partial

import numpy as np
import pyqtgraph as pg

from curator.arrays import Floats
from curator.dataset import Dataset
from curator.gui.charts.plot import Plot
from curator.gui.state.session import Session
from curator.gui.widgets import controls, plain_text, theme
from curator.gui.widgets.tables import Panel
from curator.jobs import Progress
from curator.messages.events import scalars


def read_series(dataset: Dataset, progress: Progress) -> dict[str, Floats]:
    """For each tag, rows of step and value."""
    dataset.index(progress.part(0, 0.1))
    series: dict[str, list[tuple[int, float]]] = {}
    for first, batch in dataset.batches():
        for row in np.flatnonzero(batch.sound).tolist():
            progress.part(0.1, 1).update(first + row, len(dataset))
            for tag, step, value in scalars(dataset.decode(batch.payload(row))):
                series.setdefault(tag, []).append((step, value))
    return {tag: np.array(points, float) for tag, points in series.items()}


class ScalarsPage(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session.replaced)
        self._session = session
        self._read: Dataset | None = None
        self._series: dict[str, Floats] = {}
        self.tag = controls.choice("Scalar", {})
        self._note = plain_text.label(muted=True)
        self.plot = Plot("Scalar by step")
        self.plot.setMouseEnabled(True, True)
        self.plot.setLabel("bottom", "step")
        bar = controls.row(self.tag, self._note)
        bar.setContentsMargins(8, 6, 8, 6)
        self.column.addWidget(bar)
        self.column.addWidget(self.plot, 1)
        self.tag.currentTextChanged.connect(self._draw)

    def refresh(self) -> None:
        if self._session.is_open and (dataset := self._session.document.dataset) is not self._read:
            self._read = dataset
            self._session.jobs.start("Reading scalars", partial(read_series, dataset), self._show)

    def _show(self, series: dict[str, Floats]) -> None:
        self._series = series
        self._note.setText("" if series else "These events hold no scalars.")
        self.tag.clear()
        self.tag.addItems(sorted(series))

    def _draw(self, tag: str) -> None:
        self.plot.clear()
        if (points := self._series.get(tag)) is not None:
            accent = theme.colour(theme.Role.Highlight)
            few = len(points) <= 200
            pen = pg.mkPen(accent, width=2 if few else 1)
            self.plot.plot(
                points,
                pen=pen,
                connect="finite",
                symbol="o" if few else None,
                symbolSize=6,
                symbolBrush=accent,
                symbolPen=None,
            )
            self.plot.enableAutoRange()
