"""From what a user names (files, folders, globs, `name@N`) to sources."""

import glob
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from curator.containers import Source, Unrecognised, open_database, open_source
from curator.containers.deferred import DeferredSource
from curator.errors import CuratorError, explaining
from curator.remote import is_remote, locate, look_up

_SHARD = re.compile(r"(?P<stem>.*?)(?P<index>\d+)-of-(?P<total>\d+)(?P<suffix>(\..*)?)")
_SHARD_COUNT = re.compile(r"(?P<stem>.+)@(?P<total>\d{1,6})(?P<suffix>(\..*)?)")
_RECORD_NAME = re.compile(r".*(\.(tfrecords?|tfrec|tfr|records?)\b.*|\d-of-\d+(\.gz)?)")
_SIDE_FILE = re.compile(
    r".*\.(jsonl?|txt|pbtxt|prototxt|proto|names|csv|xml|ya?ml|toml|md|py|log"  # Text.
    r"|idx|index|tfindex|md5|sha256|crc|dvc"  # Indexes and checksums.
    r"|bak|tmp|part|jpe?g|png|zip|tar|tar\.gz|tgz)"
    r"|.*(~|-lock)|lock\.mdb"
)


def open_sources(paths: Sequence[str | Path]) -> list[Source]:
    """In the order given, with a folder's shards in name order. A source named twice is read once."""
    sources: dict[Path, Source] = {}
    located = [locate(path) for path in paths]
    look_up(located)
    located = [path.as_meant() if is_remote(path) else path for path in located]
    with ExitStack() as on_failure:
        for path in located:
            deferred = _deferred(path, sources.values())
            for source in [deferred] if deferred is not None else _expand(path, on_failure):
                if sources.setdefault(source.path.resolve(), source) is not source:
                    source.close()
        on_failure.pop_all()
    if not sources:
        raise CuratorError("No file or folder was given.")
    return list(sources.values())


def is_named_like_records(path: Path) -> bool:
    name = path.name.lower()
    return name == "data.mdb" or bool(_RECORD_NAME.fullmatch(name) and not _SIDE_FILE.fullmatch(name))


def _expand(path: Path, cleanup: ExitStack) -> list[Source]:
    if not is_remote(path):
        path = Path(os.path.abspath(path))  # noqa: PTH100 - `resolve` would rename a symlink.
    with explaining(f"read {path}"):
        if path.is_dir():
            if (database := open_database(path)) is not None:
                return [_kept(database, cleanup)]
            if sources := _in_folder(path, cleanup):
                return sources
            raise Unrecognised(f"{path} holds no TFRecord files or Caffe databases.")
        if path.exists():
            if _SIDE_FILE.fullmatch(path.name.lower()) and path.is_file() and not path.stat().st_size:
                raise Unrecognised(f"{path} is empty.")
            return [_kept(open_source(path), cleanup)]
        if counted := _SHARD_COUNT.fullmatch(path.name):
            matches = _counted_shards(path.parent, counted)
        else:
            matches = _matching(path)
        if sources := _among(matches, cleanup):
            return sources
    is_pattern = counted or glob.has_magic(str(path))
    raise CuratorError(f"{path} {'matches no file of records' if is_pattern else 'does not exist'}.")


def _matching(pattern: Path) -> list[Path]:
    if is_remote(pattern):
        return sorted((pattern / "/").glob("/".join(pattern.parts[1:])))
    # A folder that exists is taken as it is, even if its name looks like a pattern, as “set [1]” does.
    folder = next((parent for parent in pattern.parents if parent.is_dir()), Path())
    rest = str(pattern).removeprefix(str(folder)).lstrip(os.sep)
    found = glob.glob(rest, root_dir=folder, recursive=True)  # noqa: PTH207 - `Path.glob` finds dot files.
    return sorted(folder / name for name in found)


def _deferred(path: Path, before: Iterable[Source]) -> Source | None:
    """Once one remote TFRecord has been recognised, the others are taken at their names until needed."""
    if not is_remote(path) or not is_named_like_records(path) or not path.is_file():
        return None
    like = next((source for source in before if source.size and source.form.container == "tfrecord"), None)
    return None if like is None else DeferredSource(path, like.form, open_source)


def _counted_shards(folder: Path, counted: re.Match[str]) -> list[Path]:
    """`train@4` names `train-00000-of-00004` and its siblings, but not `train-extra-00000-of-00004`."""
    wanted = f"{counted['stem']}-", int(counted["total"]), counted["suffix"]
    try:
        shards = {entry: s for entry in folder.iterdir() if (s := _SHARD.fullmatch(entry.name))}
    except PermissionError:  # Many servers list nothing, so try the usual names.
        stem, total, suffix = wanted
        return [folder / f"{stem}{index:05d}-of-{total:05d}{suffix}" for index in range(total)]
    return sorted(entry for entry, s in shards.items() if (s["stem"], int(s["total"]), s["suffix"]) == wanted)


def _kept(source: Source, cleanup: ExitStack) -> Source:
    cleanup.callback(source.close)
    return source


def _in_folder(folder: Path, cleanup: ExitStack, depth: int = 3) -> list[Source]:
    entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    look_up(entries)
    subfolders = [entry for entry in entries if entry.is_dir()]
    sources = _among(entries, cleanup)
    if not sources and len(subfolders) == 1 and depth:  # As in TensorFlow Datasets' name/config/version.
        return _in_folder(subfolders[0], cleanup, depth - 1)
    return sources


def _among(entries: list[Path], cleanup: ExitStack) -> list[Source]:
    """Side files are passed over, but never a file that is named like a shard."""
    sources: list[Source] = []
    look_up(entries)
    for entry in entries:
        if _SIDE_FILE.fullmatch(entry.name.lower()):
            continue
        is_named = _RECORD_NAME.fullmatch(entry.name.lower()) is not None
        try:
            if not is_named and not entry.is_dir() and not (entry.is_file() and entry.stat().st_size):
                continue
            deferred = _deferred(entry, sources)
            sources.append(_kept(open_source(entry) if deferred is None else deferred, cleanup))
        except Unrecognised:
            if is_named and not entry.is_dir():
                raise
    # A mean file or a model often lies beside the records.
    shards = [source for source in sources if source.form.container != "single"]
    if not shards:
        return sources
    for source in sources:
        if source.form.container == "single":
            if is_named_like_records(source.path):
                raise Unrecognised(f"{source.path} is named like a shard, but no records can be found in it.")
            source.close()
    return shards


def siblings(path: Path) -> list[Path]:
    """All the shards of the set that `path` belongs to and that exist, itself included.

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
    """The names of shards that these shards' names promise, and that are not on disk."""
    missing = []
    shards = [(path, shard) for path in paths if (shard := _SHARD.fullmatch(path.name))]
    one_of_each_set = {(path.parent, _set_of(shard)): (path, shard) for path, shard in shards}
    for path, shard in one_of_each_set.values():
        total = int(shard["total"])
        others = [_SHARD.fullmatch(sibling.name) for sibling in siblings(path)]
        present = {int(other["index"]) for other in others if other}
        if not present:
            continue
        start = 1 if total in present and 0 not in present else 0
        absent = (index for index in range(start, min(total, 100_000) + start) if index not in present)
        width = len(shard["index"])
        ending = f"-of-{shard['total']}{shard['suffix']}"
        missing += [f"{shard['stem']}{index:0{width}d}{ending}" for index in absent]
    return missing


def shard_family(path: Path) -> tuple[object, ...]:
    """What the shards of one set have in common. Any other file is a family of its own."""
    shard = _SHARD.fullmatch(path.name)
    return (path.parent, *_set_of(shard)) if shard else (path,)


def _set_of(shard: re.Match[str]) -> tuple[str, str, str]:
    return shard["stem"], shard["total"], shard["suffix"]
