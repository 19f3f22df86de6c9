"""Which of a LevelDB's files are in use. Others in the folder are left over, and hold stale values."""

from dataclasses import dataclass, field
from pathlib import Path

from curator import wire
from curator.containers.leveldb.entries import read_span
from curator.containers.leveldb.log import LogFile
from curator.containers.source import Damage
from curator.errors import CuratorError, Malformed

_COMPARATOR = 1
_LOG = 2
_DELETED_TABLE = 6
_NEW_TABLE = 7
_PREVIOUS_LOG = 9
_ARGUMENTS = {1: "s", 2: "n", 3: "n", 4: "n", 5: "ns", 6: "nn", 7: "nnnss", 9: "n"}
"""What follows each tag: numbers and strings."""


@dataclass
class Manifest:
    """The tables and logs that make up the database now."""

    tables: dict[tuple[int, int], bytes] = field(default_factory=dict)
    """Each table's first key, by level and file number."""
    log: int | None = None
    previous_log: int = 0
    damage: list[Damage] = field(default_factory=list)

    def uses_log(self, number: int) -> bool:
        """Tell whether the log of this number holds writes that are in no table yet."""
        return number >= (self.log or 0) or number == self.previous_log


def read_manifest(path: Path) -> Manifest:
    """Replay every change that a manifest lists."""
    manifest = Manifest()
    log = LogFile(path, 0, manifest.damage)
    try:
        for _, _, change in log.records():
            _apply(manifest, bytes(change))
        if manifest.log is None:
            raise Malformed("it is cut short or corrupt")
    except Malformed as error:
        raise CuratorError(f"Cannot read the LevelDB manifest {path}: {error}.") from error
    finally:
        log.stream.close()
    return manifest


def _apply(manifest: Manifest, change: bytes) -> None:
    at = 0
    while at < len(change):
        tag, at = wire.read_varint(change, at)
        if tag not in _ARGUMENTS:
            raise Malformed("it was written by another database, such as RocksDB")
        numbers = []
        strings = []
        for kind in _ARGUMENTS[tag]:
            if kind == "n":
                number, at = wire.read_varint(change, at)
                numbers.append(number)
            else:
                start, at = read_span(change, at)
                strings.append(change[start:at])
        if tag == _COMPARATOR and strings != [b"leveldb.BytewiseComparator"]:
            raise Malformed("its keys are in an order of its own")
        if tag == _LOG:
            manifest.log = numbers[0]
        elif tag == _PREVIOUS_LOG:
            manifest.previous_log = numbers[0]
        elif tag == _DELETED_TABLE:
            manifest.tables.pop((numbers[0], numbers[1]), None)
        elif tag == _NEW_TABLE:
            manifest.tables[numbers[0], numbers[1]] = strings[0]
