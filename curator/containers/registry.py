"""Which container a source is, by its content, and which writer makes another like it."""

from collections.abc import Callable
from pathlib import Path

from curator.containers import leveldb, lmdb, prefixed, single, tfrecord
from curator.containers.source import Form, Source
from curator.containers.streams import FileStream, InflatedStream, Stream, compression_of
from curator.containers.writer import Writer
from curator.containers.wrong_files import line_endings, name_accident
from curator.errors import CuratorError, require_file
from curator.remote import is_remote
from curator.remote.blocks import RemoteStream

Recogniser = Callable[[Path, Stream, bytes], Source | None]

# Containers that prove themselves, then those that only a lack of contradiction identifies.
_CERTAIN: tuple[Recogniser, ...] = (leveldb.recognise, tfrecord.recognise, lmdb.recognise, prefixed.recognise)
_LIKELY: tuple[Recogniser, ...] = (single.recognise, tfrecord.salvage)
_DATABASES: tuple[Callable[[Path], Source | None], ...] = (lmdb.recognise_folder, leveldb.recognise_folder)
WRITERS: dict[str, Callable[[Path, Form], Writer]] = {
    "tfrecord": tfrecord.TFRecordWriter,
    "prefixed": prefixed.PrefixedWriter,
    "lmdb": lmdb.LmdbWriter,
    "single": single.SingleWriter,
}


class Unrecognised(CuratorError):
    """A file that is no container at all, as opposed to a broken one."""


def open_database(folder: Path) -> Source | None:
    return next((source for recognise in _DATABASES if (source := recognise(folder)) is not None), None)


def open_source(path: Path) -> Source:
    """Open one file or database folder. Nothing is indexed yet."""
    if path.is_dir():
        if (database := open_database(path)) is None:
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
    head = bytes(stream.read_at(0, 512))
    for recognise in _CERTAIN:
        if (source := recognise(path, stream, head)) is not None:
            return source
    compression = compression_of(head)
    inflated = InflatedStream(stream, compression).peek(512) if compression else b""
    # Two bytes look like ZLIB by chance, and what follows them then inflates to a little noise.
    if accident := name_accident(inflated if compression == "gzip" or len(inflated) == 512 else head):
        raise Unrecognised(f"{path} is {accident}.")
    for recognise in _LIKELY:
        if (source := recognise(path, stream, head)) is not None:
            return source
    hint = line_endings(stream)
    if compression == "gzip":
        raise Unrecognised(f"{path} is compressed with GZIP, but no TFRecord can be read from it{hint}.")
    raise Unrecognised(f"{path} is not a TFRecord file, a Caffe database or a protobuf message{hint}.")


def create(path: Path, form: Form) -> Writer:
    return WRITERS[form.container](path, form)
