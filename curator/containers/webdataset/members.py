"""The members of a tar file: reading their headers, and writing new ones.

Python's `tarfile` takes a bad header for the end of the file, so it only spells our new headers.
"""

import io
import re
import zlib
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from curator.errors import Malformed

BLOCK = 512
MAGIC = b"ustar"
MAGIC_OFFSET = 257
MAX_EXTENSION_BYTES = 1 << 20
"""The most that the PAX and GNU headers of one member may take up."""
ZERO_BLOCK = bytes(BLOCK)
END_BYTES = 2 * BLOCK
"""This many zeros end a tar file."""

_SIZE = slice(124, 136)
_CHECKSUM = slice(148, 156)
_BLANK_CHECKSUM = 8 * ord(" ")
_OCTAL = re.compile(rb" *([0-7]*)[ \0]*")
_USUAL_HEADER = re.compile(rb"(?=([^\0]{1,100})).{124}([0-7]{11})[ \0].{12}([0-7]{6})\0 0.{188}\0", re.DOTALL)
"""A name, a size, a checksum, the flag of a file, and no folder in the field for long names."""
_PAX_RECORD = re.compile(rb"(\d{1,7}) ([^=]+)=")
_PAX_KEYWORD = re.compile(rb" (path=|size=|GNU\.sparse)")
_SPARSE = "GNU.sparse"

Read = Callable[[int, int], bytes]
"""Takes an offset and a size. It gives fewer bytes only at the end."""


class CutShort(Malformed):
    """The bytes end within a member's headers."""


class MemberKind(Enum):
    """What a member stands for."""

    FILE = auto()
    STRUCTURE = auto()
    """A folder, or a note about the whole archive."""
    OTHER = auto()
    """A link, a device or a sparse file."""


class Member(NamedTuple):
    """One entry, and where it lies."""

    name: str
    kind: MemberKind
    start: int
    """Where its headers begin. PAX and GNU headers come before its own."""
    data_start: int
    size: int
    end: int
    states_size_twice: bool

    def data(self, tar: bytes) -> bytes:
        """Cut its content out of the bytes that it was read from."""
        return tar[self.data_start : self.data_start + self.size]


def read_member(read: Read, start: int) -> Member:
    """Read the headers at an offset. Raises `Malformed` if they are not sound."""
    header = read(start, BLOCK)
    if usual := _usual_file(header, start):
        return usual
    stated: dict[str, bytes] = {}
    at = start
    while True:
        if len(header) < BLOCK:
            raise CutShort("a member's header is cut short")
        if not is_header(header):
            raise Malformed("a member's header is corrupt")
        size = _number(header[_SIZE])
        flag = header[156:157]
        at += BLOCK
        if flag not in b"xXLK":
            return _member(header, stated, start, at, size)
        if at + size - start > MAX_EXTENSION_BYTES:
            raise Malformed("a member's headers are past the limit of 1 MiB")
        extension = read(at, size)
        if len(extension) < size:
            raise CutShort("a member's header is cut short")
        if flag == b"L":
            stated["path"] = extension.partition(b"\0")[0]
        elif flag != b"K" and _PAX_KEYWORD.search(extension):
            stated |= _pax_records(extension)
        at += _padded(size)
        header = read(at, BLOCK)


def _usual_file(header: bytes, start: int) -> Member | None:
    """Read a plain file's header in one go. None for any other, which `read_member` takes step by step."""
    match = _USUAL_HEADER.match(header)
    if match is None or len(header) < BLOCK:
        return None
    name, size, checksum = match.groups()
    if not header.isascii() or int(checksum, 8) != _checksum(header):
        return None
    data_start = start + BLOCK
    size = int(size, 8)
    return Member(
        name.decode(), MemberKind.FILE, start, data_start, size, data_start + size + -size % BLOCK, False
    )


def _ascii_sum(data: bytes) -> int:
    """Add up at most 512 ASCII bytes. Half of Adler-32 is that sum plus one, and is many times quicker."""
    return (zlib.adler32(data) & 0xFFFF) - 1


def members_of(tar: bytes) -> list[Member]:
    """Read whole members that lie end to end. Raises `Malformed` if the bytes are anything else."""
    members = []
    read = reader_of(tar)
    at = 0
    while at < len(tar):
        members.append(read_member(read, at))
        at = members[-1].end
    if at > len(tar):
        raise Malformed("a member is cut short")
    return members


def reader_of(data: bytes) -> Read:
    """Return what reads from bytes in memory."""
    return lambda offset, size: data[offset : offset + size]


def is_header(block: bytes) -> bool:
    """Tell whether a block of 512 bytes matches its own checksum."""
    digits = _OCTAL.fullmatch(block, _CHECKSUM.start, _CHECKSUM.stop)
    if digits is None or not digits[1] or len(block) < BLOCK:
        return False
    stated = int(digits[1], 8)
    unsigned = _checksum(block)
    # Some old writers add the bytes up as signed numbers.
    return stated == unsigned or stated == unsigned - 256 * sum(byte > 127 for byte in block)


def find_header(data: bytes) -> int | None:
    """Return the offset of the first sound header that lies wholly within these bytes."""
    at = data.find(MAGIC, MAGIC_OFFSET)
    while at >= 0:
        start = at - MAGIC_OFFSET
        if is_header(data[start : start + BLOCK]):
            return start
        at = data.find(MAGIC, at + 1)
    return None


def _member(header: bytes, stated: dict[str, bytes], start: int, data_start: int, size: int) -> Member:
    name = stated.get("path") or _own_name(header)
    flag = header[156:157]
    if "size" in stated:
        if not stated["size"].isdigit() or len(stated["size"]) > 18:
            raise Malformed("a member's size is corrupt")
        size = int(stated["size"])
    is_folder = flag == b"5" or (flag == b"\0" and name.endswith(b"/"))
    if is_folder or flag in b"12346":  # These have no data, whatever size they state.
        size = 0
    if is_folder or flag == b"g":
        kind = MemberKind.STRUCTURE
    elif flag in b"0\x007" and not any(keyword.startswith(_SPARSE) for keyword in stated):
        kind = MemberKind.FILE
    else:
        kind = MemberKind.OTHER
    end = data_start + _padded(size)
    return Member(name.decode(errors="surrogateescape"), kind, start, data_start, size, end, "size" in stated)


def _own_name(header: bytes) -> bytes:
    name = header[:100].partition(b"\0")[0]
    if header[345] and header[MAGIC_OFFSET:263] == b"ustar\0":  # GNU tar keeps times in that place.
        return header[345:500].partition(b"\0")[0] + b"/" + name
    return name


def _pax_records(data: bytes) -> dict[str, bytes]:
    records = {}
    at = 0
    while at < len(data) and data[at]:
        match = _PAX_RECORD.match(data, at)
        if match is None or not match.end() < at + int(match[1]) <= len(data):
            raise Malformed("a member's PAX header is corrupt")
        at += int(match[1])
        records[match[2].decode(errors="replace")] = data[match.end() : at - 1]
    return records


def _number(field: bytes) -> int:
    if field[0] == 0x80:
        return int.from_bytes(field[1:], "big")
    digits = _OCTAL.fullmatch(field)
    if digits is None:
        raise Malformed("a member's size is corrupt")
    return int(digits[1] or b"0", 8)


def _checksum(header: bytes) -> int:
    total = _ascii_sum(header) if header.isascii() else sum(header)
    return total - sum(header[_CHECKSUM]) + _BLANK_CHECKSUM


def _padded(size: int) -> int:
    return size + -size % BLOCK


# Writing


def new_member(name: str, data: bytes) -> bytes:
    """Make a file's entry. It has no owner and no time, so the same data always gives the same bytes."""
    import tarfile

    info = tarfile.TarInfo(name)
    info.size = len(data)
    return info.tobuf(tarfile.PAX_FORMAT, "utf-8") + _with_padding(data)


def changed_member(tar: bytes, member: Member, name: str, data: bytes) -> bytes:
    """Return a member of `tar` with this name and data. Its owner, mode and time are kept."""
    if name != member.name or member.states_size_twice:
        return _respelled_headers(tar, member, name, len(data)) + _with_padding(data)
    if data == member.data(tar):
        return tar[member.start : member.end]
    own_start = member.data_start - BLOCK
    header = bytearray(tar[own_start : member.data_start])
    header[_SIZE] = _octal_like(bytes(header[_SIZE]), len(data))
    header[_CHECKSUM] = _octal_like(bytes(header[_CHECKSUM]), _checksum(bytes(header)))
    return tar[member.start : own_start] + header + _with_padding(data)


def _respelled_headers(tar: bytes, member: Member, name: str, size: int) -> bytes:
    import tarfile

    try:
        entry = io.BytesIO(tar[member.start : member.end])
        with tarfile.open(fileobj=entry, mode="r:", encoding="utf-8") as archive:
            info = archive.getmembers()[0]
        info.name = name
        info.size = size
        info.pax_headers = {
            key: text for key, text in info.pax_headers.items() if key not in ("path", "size")
        }
        return info.tobuf(tarfile.PAX_FORMAT, "utf-8")
    except (tarfile.TarError, ValueError, IndexError) as error:
        raise Malformed(f"the header of “{member.name}” is corrupt") from error


def _octal_like(field: bytes, number: int) -> bytes:
    """Spell a number as the field spells its own, since writers differ in padding and ending."""
    old = _OCTAL.fullmatch(field)
    width = old.end(1) if old else 0
    digits = (b"%o" % number).rjust(width, b" " if field.startswith(b" ") else b"0")
    if len(digits) > width:
        return b"%0*o\0" % (len(field) - 1, number)
    return digits + field[width:]


def _with_padding(data: bytes) -> bytes:
    return data.ljust(_padded(len(data)), b"\0")
