"""Staging every side file with the data, so that both change together."""

from collections.abc import Sequence

from curator.document import Snapshot
from curator.errors import CuratorError
from curator.save.side_files import hugging_face, indexes, label_map, recordio, stale, tfds, webdataset
from curator.save.side_files.rewrite import Rewrite, Updater
from curator.save.staging import Staging

UPDATERS: tuple[Updater, ...] = (
    label_map.updates,
    tfds.updates,
    indexes.updates,
    recordio.updates,
    webdataset.updates,
    hugging_face.updates,
)


def stage_updates(snapshot: Snapshot, rewrites: Sequence[Rewrite], staging: Staging) -> list[str]:
    """Stage the side files that can be brought up to date. Returns warnings about the rest."""
    warnings: list[str] = []
    for updater in UPDATERS:
        for update in updater(snapshot, rewrites):
            try:
                content = update.new_content()
                if isinstance(content, str):
                    content = content.encode(errors="backslashreplace")
                if content is not None:
                    staging.write(update.path, content)
            except CuratorError as error:
                warnings.append(f"{update.path.name} is now out of date. {error}")
    return [*warnings, *stale.warnings(snapshot, rewrites)]
