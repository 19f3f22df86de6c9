"""Starting the window."""

import gc
from collections.abc import Sequence
from pathlib import Path

from curator.errors import CuratorError
from curator.gui.preflight import startup_problem


def launch(paths: Sequence[str], layout: str | None = None, label_map: Path | None = None) -> int:
    """Open the window. Returns the exit status, once the last window has closed."""
    if problem := startup_problem():
        raise CuratorError(problem)
    gc.disable()  # The application collects from a timer.
    import curator.opening  # noqa: F401 - Once PySide is loaded, it reads the source of each module imported.
    from curator.gui.app.application import run

    return run(paths, layout, label_map)
