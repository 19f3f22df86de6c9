"""ArrayRecord, as TensorFlow Datasets and Grain use it. Its own library reads and writes it."""

import re

from curator.containers.array_record.library import EXTRA, NAME
from curator.containers.array_record.source import recognise
from curator.containers.array_record.writer import ArrayRecordWriter
from curator.containers.format import ContainerFormat, Framework

_SHARD_NAME = re.compile(r".*\.array_?record(-\d+-of-\d+)?")

FORMAT = ContainerFormat(
    name=NAME,
    title="ArrayRecord",
    suffix=".array_record",
    framework=Framework.TENSORFLOW,
    extra=EXTRA,
    recognise=recognise,
    is_shard_name=lambda name: _SHARD_NAME.fullmatch(name) is not None,
    writer=ArrayRecordWriter,
    has_checksums=True,
)
