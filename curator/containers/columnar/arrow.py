"""Arrow files."""

import re
from pathlib import Path

from curator.containers.columnar import arrow_messages, class_names, folders, parquet
from curator.containers.columnar.payloads import MESSAGE
from curator.containers.format import ContainerFormat
from curator.containers.source import Form, Source
from curator.containers.streams import Stream
from curator.containers.writer import Writer
from curator.errors import Malformed

_CACHE_NAME = re.compile(r"cache-[0-9a-f_]+(of_\d+)?\.arrow")
"""What `map` and `filter` leave beside a saved dataset."""


def recognise(path: Path, stream: Stream, head: bytes) -> Source | None:
    """Open a file that has Arrow's magic number, or begins with the message of a schema."""
    is_file_form = head.startswith(arrow_messages.FILE_MAGIC)
    if not is_file_form and not (head.startswith(arrow_messages.MARKER) and _begins_with_schema(stream)):
        return None
    from curator.containers.columnar.arrow_source import ArrowSource

    return ArrowSource(path, stream, FORMAT.name, is_file_form)


def _begins_with_schema(stream: Stream) -> bool:
    try:
        return arrow_messages.read_header(stream, 0).kind is arrow_messages.Kind.SCHEMA
    except Malformed:
        return False


def _create(path: Path, form: Form) -> Writer:
    from curator.containers.columnar.arrow_writer import ArrowWriter

    return ArrowWriter(path, form)


FORMAT = ContainerFormat(
    name="arrow",
    export_name="hf-arrow",
    title="Hugging Face Arrow",
    suffix=".arrow",
    message=MESSAGE,
    export_layouts=parquet.FORMAT.export_layouts,
    recognise=recognise,
    list_shards=folders.shards_of_saved,
    is_shard_name=lambda name: name.endswith((".arrow", ".feather")) and not _CACHE_NAME.fullmatch(name),
    is_often_side_file=True,
    writer=_create,
    with_class_names=class_names.with_class_names,
    keeps_bytes=False,
    companion_names=_CACHE_NAME,
)
