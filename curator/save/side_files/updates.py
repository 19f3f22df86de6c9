"""Staging every side file with the data, so that both change together."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from curator.document import Snapshot
from curator.errors import CuratorError
from curator.save.side_files import indexes, stale, tfds
from curator.save.side_files.label_map import updated_label_map
from curator.save.side_files.rewrite import Rewrite
from curator.save.staging import Staging


def stage_updates(snapshot: Snapshot, rewrites: Sequence[Rewrite], staging: Staging) -> list[str]:
    """Stage the side files that can be brought up to date. Returns warnings about the rest."""
    warnings: list[str] = []

    @contextmanager
    def updating(path: Path) -> Iterator[None]:
        try:
            yield
        except CuratorError as error:
            warnings.append(f"{path.name} is now out of date. {error}")

    def stage(path: Path, text: str | None) -> None:
        if text is not None:
            staging.write(path, text.encode(errors="backslashreplace"))

    if snapshot.layout.label_map:
        path = Path(snapshot.layout.label_map)
        with updating(path):
            updated = updated_label_map(path, snapshot)
            if updated is not None:
                staging.write(path, updated)
    for path in tfds.info_files(rewrites):
        with updating(path):
            stage(path, tfds.updated_info(path, rewrites))
    for path, rewrite in indexes.index_files(rewrites):
        with updating(path):
            stage(path, indexes.updated_index(path, rewrite))
    return [*warnings, *stale.warnings(snapshot, rewrites)]
