"""Settings for a process that is Curator's own, which make it start and end sooner."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def collect_less() -> None:
    """Spare the process the collections that find nothing: while it imports, and as it exits."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


@contextmanager
def hiding_pandas() -> Iterator[None]:
    """Run as if pandas were not installed.

    Curator has no use for it. But if it is there, pyarrow imports it on making any array, which takes as
    long as importing numpy and pyarrow together.
    """
    finder = _PandasRefuser()
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


class _PandasRefuser:
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        """Refuse pandas until Dask is loaded, which warns of packages that only its workers have."""
        if name == "pandas" and "distributed" not in sys.modules:
            raise ModuleNotFoundError("Curator does not load pandas.", name=name)
