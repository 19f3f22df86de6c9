"""Explaining why a file holds no records: it is of another kind, or was spoilt by copying as text."""

import re

from curator.containers.streams import Stream

_SIGNATURES = (
    (b"version https://git-lfs", "a Git LFS pointer, not the data. Fetch the data with `git lfs pull`"),
    (b"/annex/objects/", "a git-annex pointer, not the data. Fetch the data with `git annex get`"),
    (b"PK\x03\x04", "a zip archive. Unpack it first"),
    (b"7z\xbc\xaf\x27\x1c", "a 7-Zip archive. Unpack it first"),
    (b"Rar!\x1a\x07", "a RAR archive. Unpack it first"),
    (b"\xfd7zXZ\x00", "compressed with xz. Unpack it first"),
    (b"\x28\xb5\x2f\xfd", "compressed with Zstandard. Unpack it first"),
    (b"PK\x05\x06", "an empty zip archive"),
    *((b"BZh%d1AY" % level, "compressed with bzip2. Unpack it first") for level in range(1, 10)),
    (b"\x89PNG\r\n", "an image, not a dataset"),
    (b"\xff\xd8\xff", "an image, not a dataset"),
)
_BINARY = re.compile(rb"[\x00-\x08\x0b\x0e-\x19\x1b-\x1f]")
_PICKLE = re.compile(rb"\x80[\x02-\x05][]}(c\x95)]")


def describe_wrong_file(head: bytes) -> str | None:
    """Complete "The file is …" from its first 512 bytes, if they show that it holds no records."""
    for signature, name in _SIGNATURES:
        if head.startswith(signature):
            return name
    if head[257:262] == b"ustar":
        return "a tar archive of other files than samples. Unpack it first"
    if _PICKLE.match(head):
        return "a Python pickle. Curator never loads one, because loading runs code"
    if head.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return "a web page, not the data. The download probably failed"
    if head and not _BINARY.search(head):
        return "text, not a file of records"
    return None


def line_ending_hint(stream: Stream, lost: int = 0, among: int = 0) -> str:
    """Return what to add to a reason if the file was converted as text, as Git and FTP can do.

    `lost` bytes are known to be missing from a record of `among` bytes.
    """
    sample = bytes(stream.read_at(0, 1 << 20))
    pairs = sample.count(b"\r\n")
    feeds = sample.count(b"\n")
    if pairs == feeds >= 3:
        change = "LF to CR LF"
    elif not pairs and 0 < lost <= min(feeds, 4 + among // 4096):
        change = "CR LF to LF"
    else:
        return ""
    return f"; its line endings seem to have been converted from {change}, so copy it again as binary"
