"""From what a user names (files, folders, globs, `name@N`) to sources."""

import glob
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from curator.containers import (
    Source,
    Unrecognised,
    companions_among,
    container_of,
    has_other_uses,
    is_named_like_archive,
    is_named_like_records,
    is_named_like_side_file,
    is_often_side_file,
    listed_shards,
    open_database,
    open_source,
    readable_formats,
)
from curator.containers.deferred import DeferredSource
from curator.dataset.brace_ranges import expand_ranges
from curator.errors import CuratorError, explaining
from curator.remote import is_remote, locate, look_up

_SHARD = re.compile(r"(?P<stem>.*?)(?P<index>\d+)-of-(?P<total>\d+)(?P<suffix>(\..*)?)")
_NUMBERED = re.compile(r".*\d(\.[a-z]+)+", re.IGNORECASE)
_SHARD_COUNT = re.compile(r"(?P<stem>.+)@(?P<total>\d{1,6})(?P<suffix>(\..*)?)")


def open_sources(paths: Sequence[str | Path]) -> list[Source]:
    """Open sources in the order given, with a folder's shards in name order. One named twice is read once."""
    sources: dict[Path, Source] = {}
    located = [each for path in paths for each in expand_ranges(locate(path))]
    look_up(located)
    located = [path.as_meant() if is_remote(path) else path for path in located]
    with ExitStack() as on_failure:
        for path in located:
            deferred = _defer(path, sources.values())
            found = _expand(path, on_failure) if deferred is None else [deferred]
            for source in found:
                if sources.setdefault(source.path.resolve(), source) is not source:
                    source.close()
        on_failure.pop_all()
    if not sources:
        raise CuratorError("No file or folder was given.")
    return list(sources.values())


def _expand(path: Path, cleanup: ExitStack) -> list[Source]:
    """Open the sources that one file, folder or pattern names."""
    if not is_remote(path):
        path = Path(os.path.abspath(path))  # noqa: PTH100 - `resolve` would rename a symlink.
    with explaining(f"read {path}"):
        if path.is_dir():
            if (database := open_database(path)) is not None:
                return [_close_on_failure(database, cleanup)]
            if sources := _open_folder(path, cleanup):
                return sources
            raise Unrecognised(f"{path} holds no records. {readable_formats()}")
        if path.exists():
            if sources := _open_listed(path, cleanup):
                return sources
            if is_named_like_side_file(path) and path.is_file() and not path.stat().st_size:
                raise Unrecognised(f"{path} is empty.")
            return [_close_on_failure(open_source(path), cleanup)]
        if counted := _SHARD_COUNT.fullmatch(path.name):
            matches = _counted_shards(path.parent, counted)
        else:
            matches = _glob(path)
        if sources := _open_tables_last(matches, cleanup) or _open_archives(matches, cleanup):
            return sources
    is_pattern = counted or glob.has_magic(str(path))
    raise CuratorError(f"{path} {'matches no file of records' if is_pattern else 'does not exist'}.")


def _glob(pattern: Path) -> list[Path]:
    if is_remote(pattern):
        return sorted((pattern / "/").glob("/".join(pattern.parts[1:])))
    # A folder that exists is taken as it is, even if its name looks like a pattern, as “set [1]” does.
    folder = next((parent for parent in pattern.parents if parent.is_dir()), Path())
    rest = str(pattern).removeprefix(str(folder)).lstrip(os.sep)
    found = glob.glob(rest, root_dir=folder, recursive=True)  # noqa: PTH207 - `Path.glob` finds dot files.
    return sorted(folder / name for name in found)


def _defer(path: Path, opened: Iterable[Source]) -> Source | None:
    """Take a remote shard at its name until it is needed, if one like it has been recognised."""
    if not is_remote(path) or not (is_named_like_records(path) or is_named_like_archive(path)):
        return None
    for source in opened:
        container = container_of(source.form)
        if source.size and container.can_defer and container.may_be_shard(path):
            return DeferredSource(path, source.form, open_source) if path.is_file() else None
    return None


def _counted_shards(folder: Path, counted: re.Match[str]) -> list[Path]:
    """Find the shards that `name@N` names.

    `train@4` names `train-00000-of-00004` and its siblings, but not `train-extra-00000-of-00004`.
    """
    wanted = f"{counted['stem']}-", int(counted["total"]), counted["suffix"]
    try:
        shards = _shards_among(folder.iterdir())
    except PermissionError:  # Many servers list nothing, so try the usual names.
        stem, total, suffix = wanted
        return [folder / f"{stem}{index:05d}-of-{total:05d}{suffix}" for index in range(total)]
    return sorted(
        path
        for path, shard in shards.items()
        if (shard["stem"], int(shard["total"]), shard["suffix"]) == wanted
    )


def _shards_among(paths: Iterable[Path]) -> dict[Path, re.Match[str]]:
    """Return the paths that are named like `train-00001-of-00004`, with the parts of each name."""
    matches = {path: _SHARD.fullmatch(path.name) for path in paths}
    return {path: match for path, match in matches.items() if match}


def _close_on_failure(source: Source, cleanup: ExitStack) -> Source:
    cleanup.callback(source.close)
    return source


def _open_listed(path: Path, cleanup: ExitStack) -> list[Source]:
    """Open the shards that a folder or a list file names as its own, if it does. None may be missing."""
    shards = list(listed_shards(path) or ())
    look_up(shards)
    sources: list[Source] = []
    for shard in shards:
        deferred = _defer(shard, sources)
        sources.append(_close_on_failure(open_source(shard) if deferred is None else deferred, cleanup))
    return sources


def _open_folder(folder: Path, cleanup: ExitStack, depth: int = 3) -> list[Source]:
    if sources := _open_listed(folder, cleanup):
        return sources
    entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    look_up(entries)
    subfolders = [entry for entry in entries if entry.is_dir()]
    sources = _open_likeliest(entries, cleanup)
    if not sources and len(subfolders) == 1 and depth:  # As in TensorFlow Datasets' name/config/version.
        sources = _open_folder(subfolders[0], cleanup, depth - 1)
        if sources and is_named_like_archive(sources[0].path):  # The nearest archives count.
            return _replaced(sources, _open_archives(entries, cleanup))
    return sources or _open_archives(entries, cleanup)


def _replaced(sources: list[Source], better: list[Source]) -> list[Source]:
    for source in sources if better else ():
        source.close()
    return better or sources


def _open_archives(entries: list[Path], cleanup: ExitStack) -> list[Source]:
    """Open the shards that are named as a backup could be. One with a number is never passed over."""
    sources: list[Source] = []
    for entry in entries:
        if not is_named_like_archive(entry) or entry.is_dir():
            continue
        try:
            if entry.is_file() and not entry.stat().st_size:
                raise Unrecognised(f"{entry} is empty.")
            deferred = _defer(entry, sources)
            sources.append(_close_on_failure(open_source(entry) if deferred is None else deferred, cleanup))
        except Unrecognised:
            if _NUMBERED.fullmatch(entry.name):
                raise
    return sources


def _open_likeliest(entries: list[Path], cleanup: ExitStack) -> list[Source]:
    """Open a folder's records. Archives, tables and models count only where there are no others."""
    others = [entry for entry in entries if not has_other_uses(entry)]
    if len(others) < len(entries):
        companions = companions_among(entries)
        sources = _open_entries([entry for entry in others if entry not in companions], cleanup)
        containers = [container_of(source.form) for source in sources]
        if any(container.holds_many and not container.message for container in containers):
            return sources
        for source in sources:
            source.close()
    return _open_tables_last(entries, cleanup)


def _open_tables_last(entries: list[Path], cleanup: ExitStack) -> list[Source]:
    """Open entries, but tables only if no other holds records, archives included."""
    others = [entry for entry in entries if not is_often_side_file(entry)]
    if len(others) < len(entries):
        sources = _open_entries(others, cleanup) or _open_archives(others, cleanup)
        if any(container_of(source.form).holds_many for source in sources):
            return sources
        for source in sources:
            source.close()
    return _open_entries(entries, cleanup)


def _open_entries(entries: list[Path], cleanup: ExitStack) -> list[Source]:
    """Open those of these files and folders that hold records.

    Side files are passed over, but never a file that is named like a shard.
    """
    sources: list[Source] = []
    look_up(entries)
    companions = companions_among(entries)
    for entry in entries:
        if entry in companions or is_named_like_side_file(entry):
            continue
        is_named = is_named_like_records(entry)
        try:
            if not is_named and not entry.is_dir() and not (entry.is_file() and entry.stat().st_size):
                continue
            deferred = _defer(entry, sources)
            sources.append(_close_on_failure(open_source(entry) if deferred is None else deferred, cleanup))
        except Unrecognised:
            if is_named and not entry.is_dir():
                raise
    # A mean file or a model often lies beside the records.
    shards = [source for source in sources if container_of(source.form).holds_many]
    if not shards:
        return sources
    for source in sources:
        if not container_of(source.form).holds_many:
            if is_named_like_records(source.path):
                raise Unrecognised(f"{source.path} is named like a shard, but no records can be found in it.")
            source.close()
    return shards


def siblings(path: Path) -> list[Path]:
    """Return all existing shards of the set that `path` belongs to, itself included.

    None at all if its folder cannot be listed.
    """
    if not (shard := _SHARD.fullmatch(path.name)):
        return [path]
    try:
        others = [_SHARD.fullmatch(entry.name) for entry in path.parent.iterdir()]
    except PermissionError:
        return []
    return sorted(path.with_name(other[0]) for other in others if other and _set_of(other) == _set_of(shard))


def missing_shards(paths: Sequence[Path]) -> list[str]:
    """Return the names of shards that these shards' names promise, and that are not on disk."""
    missing = []
    shards = _shards_among(paths).items()
    one_of_each_set = {(path.parent, _set_of(shard)): (path, shard) for path, shard in shards}
    for path, shard in one_of_each_set.values():
        total = int(shard["total"])
        present = {int(other["index"]) for other in _shards_among(siblings(path)).values()}
        if not present:
            continue
        start = 1 if total in present and 0 not in present else 0
        absent = (index for index in range(start, min(total, 100_000) + start) if index not in present)
        width = len(shard["index"])
        ending = f"-of-{shard['total']}{shard['suffix']}"
        missing += [f"{shard['stem']}{index:0{width}d}{ending}" for index in absent]
    return missing


def shard_family(path: Path) -> tuple[object, ...]:
    """Return what the shards of one set have in common. Any other file is a family of its own."""
    shard = _SHARD.fullmatch(path.name)
    return (path.parent, *_set_of(shard)) if shard else (path,)


def _set_of(shard: re.Match[str]) -> tuple[str, str, str]:
    return shard["stem"], shard["total"], shard["suffix"]
