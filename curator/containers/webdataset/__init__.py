"""WebDataset: tar files in which adjacent members with one key make a sample."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from curator.containers.format import ContainerFormat, Stage
from curator.containers.source import Source
from curator.containers.streams import InflatedStream, Stream, compression_of
from curator.containers.webdataset import members
from curator.containers.webdataset.keys import described_file, name_in_sample
from curator.containers.webdataset.members import BLOCK, MAGIC, MAGIC_OFFSET, Member, MemberKind
from curator.containers.webdataset.source import ShardSource
from curator.containers.webdataset.writer import PADDED_TO, ShardReplacer, ShardWriter
from curator.errors import Malformed

_ARCHIVE_NAME = re.compile(r"(?P<stem>.*)\.(tar|tar\.gz|tgz)", re.IGNORECASE)
_OF_ANOTHER_DATASET = re.compile(
    r"\.(tfrecords?|tfrec|mdb|ldb|sst|rec|tar|tgz|zip)\b|\d-of-\d+$"  # Shards and databases.
    r"|(^|/)(annotations|imagesets|jpegimages|labels)/",  # The folders of annotation sets.
    re.IGNORECASE,
)
_PEEKED_BYTES = 32 << 10
_SEARCHED_FOR_HEADER = 16 << 20


def recognise(path: Path, stream: Stream, head: bytes) -> ShardSource | None:
    """Open a tar file, unless its first members show that it is another kind of dataset, packed up."""
    compression = "gzip" if compression_of(head) == "gzip" else "none"
    if compression == "none" and any(head) and not _begins_tar(head):
        return None
    if compression == "none":
        start = bytes(stream.read_at(0, _PEEKED_BYTES))
    else:
        start = InflatedStream(stream, compression).peek(_PEEKED_BYTES)
    is_shard = _holds_samples(start) if _begins_tar(start) else _is_empty_tar(path, start)
    return _open(path, stream, compression) if is_shard else None


def recognise_damaged(path: Path, stream: Stream, head: bytes) -> ShardSource | None:
    """Open a file that is named like a shard and whose first header is damaged, if a later one is sound."""
    if not _ARCHIVE_NAME.fullmatch(path.name):
        return None
    compression = "gzip" if compression_of(head) == "gzip" else "none"
    inflated = stream if compression == "none" else InflatedStream(stream, compression)
    if members.find_header(bytes(inflated.read_at(0, _SEARCHED_FOR_HEADER))) is None:
        return None
    return _open(path, stream, compression)


def side_table(shard: Path) -> Path | None:
    """Return where img2dataset would keep the table that repeats a shard's JSON. It numbers its shards."""
    name = _ARCHIVE_NAME.fullmatch(shard.name)
    return shard.with_name(f"{name['stem']}.parquet") if name and name["stem"].isdigit() else None


def _open(path: Path, stream: Stream, compression: str) -> ShardSource:
    return ShardSource(path, stream, replace(FORMAT.new_form(), compression=compression))


def _begins_tar(start: bytes) -> bool:
    return start.startswith(MAGIC, MAGIC_OFFSET) or members.is_header(start[:BLOCK])


def _is_empty_tar(path: Path, start: bytes) -> bool:
    """Tell whether it is a tar file with no members. Zeros alone prove little, so the name counts too."""
    is_named = _ARCHIVE_NAME.fullmatch(path.name) or not path.suffix
    return bool(is_named) and start == bytes(PADDED_TO)


def _holds_samples(start: bytes) -> bool:
    first = list(_first_members(start))
    files = [member for member in first if member.kind is MemberKind.FILE and not described_file(member)]
    if any(_OF_ANOTHER_DATASET.search(member.name) for member in first):
        return False
    is_all_seen = bool(first) and start.startswith(members.ZERO_BLOCK, first[-1].end)
    return not (is_all_seen and files) or any(map(name_in_sample, files))


def _first_members(start: bytes) -> Iterator[Member]:
    at = 0
    with suppress(Malformed):
        while True:
            member = members.read_member(members.reader_of(start), at)
            yield member
            at = member.end


def _replacer(source: Source, stage: Stage) -> ShardReplacer:
    assert isinstance(source, ShardSource)
    return ShardReplacer(source, stage(source.files)[0])


def _companions(shard: Path) -> list[Path]:
    table = side_table(shard)
    return [table, table.with_name(f"{table.stem}_stats.json")] if table else []


FORMAT = ContainerFormat(
    name="webdataset",
    title="WebDataset",
    suffix=".tar",
    message="webdataset_sample",
    export_layouts=("webdataset-detection", "webdataset-classification", "webdataset-landmarks"),
    recognise=recognise,
    guess=recognise_damaged,
    is_archive_name=lambda name: _ARCHIVE_NAME.fullmatch(name) is not None,
    can_defer=True,
    writer=ShardWriter,
    replacer=_replacer,
    saves_unread=True,
    compressions=("gzip",),
    companions=_companions,
)
