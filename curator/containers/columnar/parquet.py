"""Parquet files."""

import re
from pathlib import Path

from curator.containers.columnar import class_names, folders
from curator.containers.columnar.payloads import MESSAGE
from curator.containers.format import ContainerFormat
from curator.containers.source import Form, Source
from curator.containers.streams import Stream
from curator.containers.writer import Writer

_MAGICS = (b"PAR1", b"PARE")
"""The second is that of an encrypted file, which is refused by name."""
_SHARD_NAME = re.compile(r".*\.(parquet(-\d+-of-\d+)?|parq|pq)")


def recognise(path: Path, stream: Stream, head: bytes) -> Source | None:
    """Open a file that begins as Parquet does."""
    if not head.startswith(_MAGICS):
        return None
    from curator.containers.columnar.parquet_source import ParquetSource

    return ParquetSource(path, stream, FORMAT.name)


def _create(path: Path, form: Form) -> Writer:
    from curator.containers.columnar.parquet_writer import ParquetWriter

    return ParquetWriter(path, form)


FORMAT = ContainerFormat(
    name="parquet",
    export_name="hf-parquet",
    title="Hugging Face Parquet",
    suffix=".parquet",
    message=MESSAGE,
    export_layouts=("hf-detection", "hf-classification"),
    recognise=recognise,
    list_shards=folders.shards_of_repository,
    is_shard_name=lambda name: _SHARD_NAME.fullmatch(name) is not None,
    is_often_side_file=True,
    can_defer=True,
    writer=_create,
    with_class_names=class_names.with_class_names,
    keeps_bytes=False,
    companion_names=re.compile(r"_(common_)?metadata"),
)
