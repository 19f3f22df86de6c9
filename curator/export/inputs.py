"""The files that a snapshot is read from. Nothing that is written from it may replace or remove one."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from curator import folders
from curator.containers import Source, container_of
from curator.containers.identity import Identity, file_identity
from curator.document import Snapshot
from curator.errors import CuratorError, explaining
from curator.export.sidecars import index_path
from curator.layouts.image import pixels
from curator.layouts.image.stored import find_file
from curator.remote import is_remote
from curator.save.side_files.indexes import INDEX_SUFFIXES

_TFDS_FILES = ("dataset_info.json", "features.json", "*.labels.txt")
_USER_FOLDERS = ("layouts", "skeletons", "presets")


class Inputs:
    """The files that a snapshot is read from.

    Files are compared by identity, and listed only once something that exists is asked about.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def __contains__(self, path: Path) -> bool:
        return self._read_as(path) is not None

    def require_other(self, target: Path) -> None:
        """Raise if writing `target` would replace an input."""
        known_name = self._read_as(target)
        if known_name is None:
            return
        alias = "" if known_name == str(target.absolute()) else f" ({known_name})"
        raise CuratorError(
            f"Cannot write {target}: it is part of the dataset, one of the sources or side files that are "
            f"being read{alias}. Choose another name."
        )

    def require_apart(self, folder: Path) -> None:
        """Raise if a set written into `folder` would be mixed with the annotation files being read."""
        imported = self._snapshot.dataset.imported
        for path in imported.paths if imported else ():
            if path.is_file() and file_identity(path.parent) == file_identity(folder):
                raise CuratorError(
                    f"Cannot write into {folder}: it holds {path.name}, which is being read. "
                    "Choose another folder."
                )

    def _read_as(self, path: Path) -> str | None:
        """The name under which this file is read, if it is."""
        if is_remote(path):
            return self._files.get(file_identity(path))
        with explaining(f"write {path}"):
            path = path.resolve()  # As writing does, so that `missing/../train` means `train`.
            if not path.exists():
                return None
            identity = file_identity(path)
            if path.is_dir():
                dataset = self._snapshot.dataset
                return next((str(own) for own in dataset.named_paths if file_identity(own) == identity), None)
            if identity in self._files:
                return self._files[identity]
            if self._snapshot.layout.image.encoding == "path" and _is_picture(path):
                return self._photos.get(identity)
        return None

    @cached_property
    def _files(self) -> dict[Identity, str]:
        dataset = self._snapshot.dataset
        paths: list[Path | str] = [*self._snapshot.other_inputs]
        for source in dataset.sources:
            paths += [source.path, *source.inputs, *_side_files(source)]
        for folder in {path.parent for path in dataset.paths if not is_remote(path)}:
            paths += [path for pattern in _TFDS_FILES for path in folder.glob(pattern)]
        for name in _USER_FOLDERS:
            paths += folders.config(name).glob("*.toml")
        return {file_identity(path): str(path) for path in paths}

    @cached_property
    def _photos(self) -> dict[Identity, str]:
        """The image files that records name, on disk or after an edit. Finding them reads every record."""
        snapshot = self._snapshot
        spec = snapshot.layout.image
        snapshot.dataset.index()
        names: set[bytes] = set()
        for payload in _payloads(snapshot):
            record = snapshot.dataset.decode(payload)
            for feature in map(record.get, (spec.feature, *spec.others)):
                if feature and not feature.is_numeric:
                    names.update(feature.values)
        found = (find_file(name.decode(errors="replace"), Path(spec.root or ".")) for name in names)
        return {file_identity(path): str(path) for path in found if path}


def require_not_input(out: Path, *snapshots: Snapshot) -> None:
    """Raise if a picture, report or edits file written at `out` would replace what the snapshots read."""
    for snapshot in snapshots:
        Inputs(snapshot).require_other(out)


def require_writable(out: Path, *snapshots: Snapshot) -> None:
    """Refuse a path for a picture or a report that cannot be written, or that is an input."""
    with explaining(f"write {out}"):
        if out.is_dir():
            raise CuratorError(f"Cannot write {out}: it is a folder.")
        if not out.parent.is_dir():
            raise CuratorError(f"Cannot write {out}: there is no such folder.")
    require_not_input(out, *snapshots)


def _side_files(source: Source) -> Iterator[Path]:
    """What belongs to a source without holding its records. Some of these may not exist."""
    path = source.path
    if is_remote(path):
        return
    container = container_of(source.form)
    yield from container.companions(path)
    if not container.keyed:
        yield index_path(path)
        for suffix in INDEX_SUFFIXES:
            yield path.with_name(path.name + suffix)
            yield path.with_suffix(suffix)


def _payloads(snapshot: Snapshot) -> Iterator[bytes]:
    for first, batch in snapshot.dataset.batches():
        for row in batch.sound.nonzero()[0].tolist():
            on_disk = batch.payload(row)
            yield from {on_disk, snapshot.edited(first + row, snapshot.origin(first + row, on_disk))}


def _is_picture(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(pixels.format_of(file.read(32)))
