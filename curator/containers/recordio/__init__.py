"""MXNet's RecordIO, as im2rec, GluonCV, insightface and SageMaker write it."""

import re
from pathlib import Path

from curator.containers.format import ContainerFormat, Framework, Stage
from curator.containers.recordio.face_writer import FaceSetWriter
from curator.containers.recordio.framing import HEADER, MAGIC, MAX_LENGTH, padded, unpack_header
from curator.containers.recordio.index_file import index_path, list_path, property_path
from curator.containers.recordio.numbering import find_numbering, is_face_set
from curator.containers.recordio.source import RecordIOSource
from curator.containers.recordio.writer import RecordIOWriter
from curator.containers.source import Form, Source, stamp
from curator.containers.streams import Stream

_SEARCHED_BYTES = 16 << 20
_MOST_TRIES = 64


def recognise(path: Path, stream: Stream, head: bytes) -> RecordIOSource | None:
    """Open a file that begins with the magic number."""
    return _open(path, stream) if head.startswith(MAGIC) else None


def recognise_damaged(path: Path, stream: Stream, head: bytes) -> RecordIOSource | None:
    """Open a file whose start is damaged, if a later record ends where another begins."""
    data = bytes(stream.read_at(0, _SEARCHED_BYTES))
    at = 0
    for _ in range(_MOST_TRIES):
        at = data.find(MAGIC, at + 1)
        if not 0 < at <= len(data) - HEADER:
            break
        if data.startswith(MAGIC, at + HEADER + padded(unpack_header(data, at)[1] & MAX_LENGTH)):
            return _open(path, stream)
    return None


def _open(path: Path, stream: Stream) -> RecordIOSource:
    size, _, _ = stamp(path)
    return RecordIOSource(path, Form(FORMAT.name, options=find_numbering(path, stream, size)), stream)


def _create(path: Path, form: Form) -> RecordIOWriter:
    return FaceSetWriter(path, form) if is_face_set(form) else RecordIOWriter(path, form)


def _replace(source: Source, stage: Stage) -> RecordIOWriter:
    """Begin a save. Only the writer knows a face set's new keys, so its index takes the old one's place."""
    index = index_path(source.path)
    has_new_keys = is_face_set(source.form) and index.is_file()
    staged = stage([source.path, index] if has_new_keys else [source.path])
    return _create(staged[0], source.form)


FORMAT = ContainerFormat(
    name="recordio",
    title="MXNet RecordIO",
    suffix=".rec",
    framework=Framework.MXNET,
    export_layouts=("image-record", "detection-record"),
    recognise=recognise,
    guess=recognise_damaged,
    is_shard_name=lambda name: name.endswith(".rec"),
    can_defer=True,
    writer=_create,
    replacer=_replace,
    companions=lambda path: [index_path(path), list_path(path), property_path(path)],
    companion_names=re.compile(r".*\.lst|property"),
)
