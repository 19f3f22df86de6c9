"""The scalars of a TensorBoard event file, as a plot."""

from functools import partial

import numpy as np
import pyqtgraph as pg

from curator.arrays import Floats
from curator.dataset import Dataset
from curator.gui.charts.plot import Plot
from curator.gui.state.session import Session
from curator.gui.widgets import controls, plain_text, theme
from curator.gui.widgets.panel import Panel
from curator.jobs import Progress
from curator.messages.events import scalars

_MOST_MARKED_POINTS = 200


def read_series(dataset: Dataset, progress: Progress) -> dict[str, Floats]:
    """Read every event, and return each tag's rows of step and value."""
    dataset.index(progress.part(0, 0.1))
    series: dict[str, list[tuple[int, float]]] = {}
    for first, batch in dataset.batches():
        for row in np.flatnonzero(batch.sound).tolist():
            progress.part(0.1, 1).update(first + row, len(dataset))
            for tag, step, value in scalars(dataset.decode(batch.payload(row))):
                series.setdefault(tag, []).append((step, value))
    return {tag: np.array(points, float) for tag, points in series.items()}


class ScalarsPage(Panel):
    """One tag's values by step. The file is read when the page is first shown."""

    def __init__(self, session: Session) -> None:
        super().__init__(session.replaced)
        self._session = session
        self._dataset: Dataset | None = None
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
        if not self._session.is_open:
            return
        dataset = self._session.document.dataset
        if dataset is not self._dataset:
            self._dataset = dataset
            self._session.jobs.start("Reading scalars", partial(read_series, dataset), self._list_tags)

    def _list_tags(self, series: dict[str, Floats]) -> None:
        self._series = series
        self._note.setText("" if series else "These events hold no scalars.")
        self.tag.clear()
        self.tag.addItems(sorted(series))

    def _draw(self, tag: str) -> None:
        self.plot.clear()
        points = self._series.get(tag)
        if points is None:
            return
        accent = theme.colour(theme.Role.Highlight)
        are_few = len(points) <= _MOST_MARKED_POINTS
        self.plot.plot(
            points,
            pen=pg.mkPen(accent, width=2 if are_few else 1),
            connect="finite",
            symbol="o" if are_few else None,
            symbolSize=6,
            symbolBrush=accent,
            symbolPen=None,
        )
        self.plot.enableAutoRange()
