"""The indexes of NVIDIA DALI and the `tfrecord` package: a line for each record, with its offset and size."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from curator.containers import Form, Source, container_of
from curator.document import Snapshot
from curator.errors import CuratorError
from curator.save.side_files.rewrite import Rewrite, Update
from curator.text import read_text

INDEX_SUFFIXES = (".idx", ".index", ".tfindex")


def updates(snapshot: Snapshot, rewrites: Sequence[Rewrite]) -> Iterator[Update]:
    """Yield the indexes of the rewritten shards."""
    for path, rewrite in index_files(rewrites):
        yield Update(path, partial(updated_index, path, rewrite))


def index_files(rewrites: Sequence[Rewrite]) -> Iterator[tuple[Path, Rewrite]]:
    """Find the indexes named after a shard, beside it or in a neighbouring folder such as `idx_files`."""
    places = {folder: _index_folders(folder) for folder in {rewrite.old.path.parent for rewrite in rewrites}}
    for rewrite in rewrites:
        if not can_index(rewrite.old.form):
            continue
        path = rewrite.old.path
        # In `train.tfrecord-00001`, what looks like a suffix is what tells the shard.
        stems = [path.name] if any(map(str.isdigit, path.suffix)) else sorted({path.name, path.stem})
        names = [stem + suffix for stem in stems for suffix in INDEX_SUFFIXES]
        for folder in places[path.parent]:
            yield from ((folder / name, rewrite) for name in names if (folder / name).is_file())


def updated_index(path: Path, rewrite: Rewrite) -> str | None:
    """Return the index's new text, or None if no record moved. One that was wrong before is refused."""
    old = index_text(rewrite.old)
    new = index_text(rewrite.new)
    if old == new:
        return None
    if read_text(path).split() != old.split():
        raise CuratorError(f"It did not match {rewrite.old.path.name}, so it was left alone. Make it again.")
    return new


def _index_folders(folder: Path) -> list[Path]:
    found = {folder}
    for parent in (folder, folder.parent):
        with suppress(OSError):
            found.update(filter(_is_index_folder, parent.iterdir()))
    return sorted(found)


def _is_index_folder(path: Path) -> bool:
    name = path.name.lower()
    return ("idx" in name or "index" in name) and path.is_dir()


def can_index(form: Form) -> bool:
    """Tell whether sources of this form can have index files."""
    return container_of(form).offset_index is not None and form.compression == "none"


def index_text(source: Source) -> str:
    """Return the index of a source for which `can_index` holds."""
    offset_index = container_of(source.form).offset_index
    assert offset_index is not None
    return offset_index(source)
