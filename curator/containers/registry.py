"""Every container, and the ways to find the right one: by name, by content or by purpose."""

from collections.abc import Sequence
from pathlib import Path

from curator.containers import (
    array_record,
    hdf5,
    leveldb,
    lmdb,
    prefixed,
    recordio,
    single,
    tfrecord,
    webdataset,
)
from curator.containers.columnar import arrow, parquet
from curator.containers.format import ContainerFormat, Framework, Stage
from curator.containers.side_names import is_common_side_name
from curator.containers.source import Form, Source
from curator.containers.source import Unrecognised as Unrecognised
from curator.containers.streams import FileStream, InflatedStream, Stream, compression_of
from curator.containers.writer import Writer
from curator.containers.wrong_files import describe_wrong_file, line_ending_hint
from curator.errors import CuratorError, require_file
from curator.remote import is_remote
from curator.remote.blocks import RemoteStream

# A file goes to the first that recognises it, so one with weak proof comes last. LevelDB is first
# because its folders have empty files, and an empty file is a TFRecord.
CONTAINERS: tuple[ContainerFormat, ...] = (
    leveldb.FORMAT,
    single.FORMAT,
    tfrecord.FORMAT,
    webdataset.FORMAT,
    lmdb.FORMAT,
    recordio.FORMAT,
    array_record.FORMAT,
    hdf5.FORMAT,
    parquet.FORMAT,
    arrow.FORMAT,
    prefixed.FORMAT,
)
DEFAULT_CONTAINER = tfrecord.FORMAT
"""For new records that have no reason to be in another."""
ONE_RECORD_CONTAINER = single.FORMAT
"""For a message that is a file by itself, such as a mean image."""

_BY_NAME = {container.name: container for container in CONTAINERS}
_BY_FORMAT_NAME = {container.format_name: container for container in CONTAINERS}
_HEAD_BYTES = 512


def container_named(name: str | None) -> ContainerFormat | None:
    """Return the container that an export format of this name writes, or None if there is none."""
    return _BY_FORMAT_NAME.get(name or "")


def container_of(form: Form) -> ContainerFormat:
    """Return the container that a form belongs to."""
    return _BY_NAME[form.container]


def export_containers() -> list[ContainerFormat]:
    """Return the containers to which any number of records can be written."""
    return [container for container in CONTAINERS if container.is_writable and container.holds_many]


def usual_container(framework: Framework | None) -> ContainerFormat:
    """Return the container in which a framework's readers expect their records."""
    for container in export_containers():
        if framework is not None and container.framework is framework:
            return container
    return DEFAULT_CONTAINER


def readable_formats() -> str:
    """Return a sentence that lists the containers."""
    *others, last = sorted((container.title for container in CONTAINERS), key=str.casefold)
    return f"The formats of records are {', '.join(others)} and {last}."


def has_other_uses(path: Path) -> bool:
    """Tell whether a file is named for a format that also serves for archives, tables or models."""
    name = path.name.lower()
    general = [container for container in CONTAINERS if container.message]
    return any(container.may_be_shard(path) or name.endswith(container.suffix) for container in general)


def is_often_side_file(path: Path) -> bool:
    """Tell whether a file is named like a table, which may only describe the records beside it."""
    name = path.name.lower()
    return any(container.is_often_side_file and container.is_shard_name(name) for container in CONTAINERS)


def is_named_like_records(path: Path) -> bool:
    """Tell whether any container takes this file's name for a promise of records."""
    name = path.name.lower()
    return any(container.is_shard_name(name) for container in CONTAINERS)


def is_named_like_archive(path: Path) -> bool:
    """Tell whether this file's name suits both a shard and a backup."""
    name = path.name.lower()
    return any(container.is_archive_name(name) for container in CONTAINERS)


def is_named_like_side_file(path: Path) -> bool:
    """Tell whether this file is to be passed over when records are sought in its folder."""
    if is_named_like_records(path):
        return False
    name = path.name.lower()
    patterns = [container.companion_names for container in CONTAINERS if container.companion_names]
    return is_common_side_name(name) or any(pattern.fullmatch(name) for pattern in patterns)


def listed_shards(path: Path) -> Sequence[Path] | None:
    """Return the shards that a folder or a list file names as its own. None if no container claims it."""
    for container in CONTAINERS:
        shards = container.list_shards(path) if container.list_shards else None
        if shards is not None:
            return shards
    return None


def companions_among(paths: Sequence[Path]) -> set[Path]:
    """Return the files that belong to those of these paths that are named like shards."""
    companions: set[Path] = set()
    for container in CONTAINERS:
        for path in paths:
            if container.may_be_shard(path):
                companions.update(container.companions(path))
    return companions


def open_database(folder: Path) -> Source | None:
    """Open a folder that is one source. Return None for any other folder."""
    for container in CONTAINERS:
        source = container.recognise_folder(folder) if container.recognise_folder else None
        if source is not None:
            return source
    return None


def open_source(path: Path) -> Source:
    """Open one file or database folder. Nothing is indexed yet."""
    if path.is_dir():
        database = open_database(path)
        if database is None:
            raise Unrecognised(f"{path} is a folder, but not a database.")
        return database
    require_file(path)
    stream = RemoteStream(path) if is_remote(path) else FileStream(path)
    try:
        return _recognise(path, stream)
    except BaseException:
        stream.close()
        raise


def _recognise(path: Path, stream: Stream) -> Source:
    head = bytes(stream.read_at(0, _HEAD_BYTES))
    for container in CONTAINERS:
        source = container.recognise(path, stream, head) if container.recognise else None
        if source is not None:
            return source
    _refuse_wrong_file(path, stream, head)
    for container in CONTAINERS:
        source = container.guess(path, stream, head) if container.guess else None
        if source is not None:
            return source
    hint = line_ending_hint(stream)
    if compression_of(head) == "gzip":
        raise Unrecognised(f"{path} is compressed with GZIP, but no TFRecord can be read from it{hint}.")
    raise Unrecognised(f"{path} is in no format that Curator opens{hint}. {readable_formats()}")


def _refuse_wrong_file(path: Path, stream: Stream, head: bytes) -> None:
    compression = compression_of(head)
    inflated = InflatedStream(stream, compression).peek(_HEAD_BYTES) if compression else b""
    # Two bytes look like ZLIB by chance, and what follows them then inflates to a little noise.
    is_compressed = compression == "gzip" or len(inflated) == _HEAD_BYTES
    description = describe_wrong_file(inflated if is_compressed else head)
    if description:
        raise Unrecognised(f"{path} is {description}.")


def create(path: Path, form: Form) -> Writer:
    """Begin a new source."""
    container = container_of(form)
    if container.writer is None:
        raise CuratorError(f"Curator reads {container.title}, but cannot write it.")
    if container.extra:
        container.extra.require(f"Writing {container.title}")
    return container.writer(path, form)


def create_replacement(source: Source, stage: Stage, form: Form | None = None) -> Writer:
    """Begin the files that will replace a source's own. The new source can be opened at the writer's path.

    Unless the format has a `replacer`, all its files are staged. The writer is given the first one's
    path, and writes the others beside it. `form` is for a source whose schema changes.
    """
    replacer = container_of(source.form).replacer
    if replacer is not None:
        return replacer(source, stage)
    staged = stage(source.files)
    return create(staged[0], form or source.form)
