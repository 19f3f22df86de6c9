"""Bytes on disk to and from numbered payloads."""

from curator.containers.files import SourceChanged
from curator.containers.registry import WRITERS, Unrecognised, create, open_database, open_source
from curator.containers.revisions import Checksum, Revision, Stamp
from curator.containers.source import (
    Batch,
    Damage,
    DamagedRecord,
    Form,
    Source,
    stamp,
    sum_in_background,
    take_checksums,
)
from curator.containers.tfrecord import write_tfrecord
from curator.containers.writer import Writer

__all__ = [
    "WRITERS",
    "Batch",
    "Checksum",
    "Damage",
    "DamagedRecord",
    "Form",
    "Revision",
    "Source",
    "SourceChanged",
    "Stamp",
    "Unrecognised",
    "Writer",
    "create",
    "open_database",
    "open_source",
    "stamp",
    "sum_in_background",
    "take_checksums",
    "write_tfrecord",
]
