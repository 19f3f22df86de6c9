"""Bytes on disk to and from numbered payloads."""

from curator.containers.files import SourceChanged
from curator.containers.format import ContainerFormat, Framework
from curator.containers.keyed import numbered_key
from curator.containers.registry import (
    CONTAINERS,
    DEFAULT_CONTAINER,
    ONE_RECORD_CONTAINER,
    Unrecognised,
    companions_among,
    container_named,
    container_of,
    create,
    create_replacement,
    export_containers,
    has_other_uses,
    is_named_like_records,
    is_named_like_side_file,
    listed_shards,
    open_database,
    open_source,
    readable_formats,
    usual_container,
)
from curator.containers.revisions import Checksum, Revision, Stamp
from curator.containers.source import (
    Batch,
    Damage,
    DamagedRecord,
    Form,
    Schema,
    Source,
    stamp,
    sum_in_background,
    take_checksums,
)
from curator.containers.tfrecord import write_tfrecord
from curator.containers.writer import Writer

__all__ = [
    "CONTAINERS",
    "DEFAULT_CONTAINER",
    "ONE_RECORD_CONTAINER",
    "Batch",
    "Checksum",
    "ContainerFormat",
    "Damage",
    "DamagedRecord",
    "Form",
    "Framework",
    "Revision",
    "Schema",
    "Source",
    "SourceChanged",
    "Stamp",
    "Unrecognised",
    "Writer",
    "companions_among",
    "container_named",
    "container_of",
    "create",
    "create_replacement",
    "export_containers",
    "has_other_uses",
    "is_named_like_records",
    "is_named_like_side_file",
    "listed_shards",
    "numbered_key",
    "open_database",
    "open_source",
    "readable_formats",
    "stamp",
    "sum_in_background",
    "take_checksums",
    "usual_container",
    "write_tfrecord",
]
