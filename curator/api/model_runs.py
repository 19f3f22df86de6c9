"""Running published models. This needs the extra `models`."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from curator.api.refusals import KEYWORDS, naming_keywords
from curator.api.selection import Selection
from curator.api.shared import PathLike
from curator.errors import CuratorError, Remedy, explain

if TYPE_CHECKING:
    from curator.models.runner import Caller
    from curator.models.runs import Run


class RunningModels(Selection):
    """The methods of `Records` that run a model, in a process that ends with the call."""

    @naming_keywords()
    def embed(
        self,
        model: PathLike | None = None,
        objects: bool = False,
        out: PathLike | None = None,
        sample: int | None = None,
        download: bool = False,
        scheduler: str | None = None,
    ) -> list[str]:
        """Embed these records' images or boxes, and use the result. Returns what was left out."""
        from curator.embeddings.ranking import take_embeddings
        from curator.models.runs import run_embedder

        run = self._run(model, sample, out)
        embedded = run_embedder(
            self._shared.document.snapshot, run, script_caller(download, scheduler), objects
        )
        ranked = take_embeddings(embedded.embeddings, self._query())
        self._shared.document.attach(ranked.changes)
        return [*embedded.tally.notes, *ranked.notes]

    @naming_keywords()
    def predict(
        self,
        model: PathLike | None = None,
        out: PathLike | None = None,
        min_score: float = 0.05,
        classes: Mapping[str, str] | None = None,
        sample: int | None = None,
        download: bool = False,
        scheduler: str | None = None,
    ) -> list[str]:
        """Run a detector on these records, and use its predictions. Returns what was left out or guessed."""
        from curator.models.runs import run_detector
        from curator.predictions.predictions import PREDICTIONS

        run = self._run(model, sample, out)
        document = self._shared.document
        detected = run_detector(
            document.snapshot, run, script_caller(download, scheduler), min_score, classes
        )
        document.attach({PREDICTIONS: detected.predictions})
        return [explain(note, KEYWORDS) for note in detected.predictions.notes]

    def _run(self, model: PathLike | None, sample: int | None, out: PathLike | None) -> Run:
        from curator.models.runs import Run

        self._shared.confirm_layout()
        return Run(str(model) if model else None, self._chosen, sample, Path(out) if out else None)


def script_caller(may_download: bool, scheduler: str | None = None) -> Caller:
    """Have a run refuse any download that the keyword has not allowed."""
    from curator.jobs.cluster import cluster_at
    from curator.models.runner import Caller

    def ask(download: str) -> None:
        if not may_download:
            raise CuratorError(f"{download} Allow the download.", remedy=Remedy.ALLOW_DOWNLOAD)

    return Caller(ask, cluster_at(scheduler))
