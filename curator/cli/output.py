"""What the commands print. Results go to stdout, and progress to stderr if it is a terminal."""

import json
import math
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from curator.jobs import SILENT, Progress


def print_json(value: Any) -> None:
    """Print strict JSON, with null for NaN and infinity."""
    print(json.dumps(_null_for_non_finite(value), allow_nan=False))


def _null_for_non_finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _null_for_non_finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_null_for_non_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def printable(text: str) -> str:
    """Escape what in a data file's text would steer the terminal, or fail to encode."""
    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def print_rows(rows: Iterable[tuple[str, object]], indent: int = 0) -> None:
    """Print names and values in two columns."""
    shown = [(printable(name), printable(str(value))) for name, value in rows]
    width = min(max((len(name) for name, _ in shown), default=0), 44)
    for name, value in shown:
        print(f"{' ' * indent}{name:<{width}}  {value}".rstrip())


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Show a bar on stderr while the block runs, if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield SILENT
        return
    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=1.0)
        yield Progress(lambda fraction: bar.update(task, completed=fraction))
