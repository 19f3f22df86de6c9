"""What a journal holds, its tables, and the steps that bring an older journal up to date."""

from __future__ import annotations

import json
import sqlite3
import zlib
from dataclasses import dataclass, field, replace
from typing import Any

from curator import schema
from curator.containers import Stamp
from curator.document.edit_list import EditList
from curator.document.encoding import decode_edit, encode_edit, pack_numbers, unpack_numbers
from curator.document.history import History, Marks, Receipt, renumbered, shared_length
from curator.document.journal.known_sources import KnownSources
from curator.document.undo_splices import Origins
from curator.layouts import Layout

_RECEIPT = -1
"""The position in `origins` of a save that may or may not have reached the disk."""


@dataclass(frozen=True, eq=False)
class Contents:
    fingerprint: list[Stamp] = field(default_factory=list)
    history: History = field(default_factory=History)
    marks: Marks = field(default_factory=dict)
    layout: Layout | None = None
    """Only a layout that the user chose or changed."""
    receipt: Receipt | None = None
    known: KnownSources | None = None

    @property
    def is_spent(self) -> bool:
        return not (self.history.is_modified or self.marks or self.layout or self.receipt)

    def after(self, receipt: Receipt) -> Contents:
        moved = {tag: renumbered(records, receipt.dropped) for tag, records in self.marks.items()}
        marks = {tag: records for tag, records in moved.items() if len(records)}
        known = self.known and self.known.restamped(receipt.fingerprint)
        return Contents(receipt.fingerprint, self.history.after(receipt), marks, self.layout, None, known)


@dataclass(frozen=True)
class Summary:
    """Enough of a journal to tell whose it is."""

    known: KnownSources
    expected: list[Stamp]
    """The fingerprint that an interrupted save was to give the sources, if there was one."""
    has_edits: bool
    has_marks: bool


def _create_tables(database: sqlite3.Connection) -> None:
    database.execute("CREATE TABLE IF NOT EXISTS state (name TEXT PRIMARY KEY, value)")
    database.execute("CREATE TABLE IF NOT EXISTS edits (position INTEGER PRIMARY KEY, edit TEXT)")
    database.execute(
        "CREATE TABLE IF NOT EXISTS origins "
        "(position INTEGER PRIMARY KEY, numbers BLOB, ends BLOB, deltas BLOB)"
    )
    database.execute("CREATE TABLE IF NOT EXISTS marks (tag TEXT PRIMARY KEY, records BLOB)")


def _add_checksums(database: sqlite3.Connection) -> None:
    """SQLite does not notice a changed byte within a value."""
    database.create_function("crc32", 1, _checksum)
    for table, column in (("edits", "edit"), ("origins", "deltas")):
        database.execute(f"ALTER TABLE {table} ADD COLUMN checksum INTEGER")
        database.execute(f"UPDATE {table} SET checksum = crc32({column})")


_MIGRATIONS = (_create_tables, _add_checksums)
"""Step N turns version N into N + 1. Add one, even an empty one, for anything that an older Curator
could not read, such as a new operation or layout key. It then leaves the journal alone."""
VERSION = len(_MIGRATIONS)


def migrate(database: sqlite3.Connection, version: int) -> None:
    """Bring a new or older journal to this version, wholly or not at all."""
    database.execute("PRAGMA journal_mode = WAL")
    with database:
        database.execute("BEGIN IMMEDIATE")
        for step in _MIGRATIONS[version:]:
            step(database)
        database.execute(f"PRAGMA user_version = {VERSION}")


def summarise(database: sqlite3.Connection) -> Summary | None:
    """Read the summary from a journal of any version up to this one."""
    state = dict(database.execute("SELECT name, value FROM state"))
    known = _known(state) or KnownSources.from_stamps(
        json.loads(state["sources"]), _stamps(json.loads(state["fingerprint"]))
    )
    if known is None:
        return None
    is_saving = database.execute("SELECT 1 FROM origins WHERE position = ?", [_RECEIPT]).fetchone()
    return Summary(
        known,
        expected=_stamps(json.loads(state["receipt"])[1]) if is_saving else [],
        has_edits=state["cursor"] != state["saved"] or len(unpack_numbers(state["orphaned"])) > 0,
        has_marks=database.execute("SELECT 1 FROM marks").fetchone() is not None,
    )


def store(database: sqlite3.Connection, old: Contents | None, new: Contents) -> None:
    """Write what differs between `old`, which the tables hold, and `new`."""
    history = new.history
    before = old or Contents()
    kept = before.history.edits.shared_length(history.edits)
    database.execute("DELETE FROM edits WHERE position >= ?", [kept])
    edits = enumerate(map(encode_edit, history.edits[kept:]), kept)
    database.executemany(
        "INSERT INTO edits VALUES (?, ?, ?)", ((at, text, _checksum(text)) for at, text in edits)
    )

    kept = shared_length(before.history.origins, history.origins)
    database.execute("DELETE FROM origins WHERE position >= ?", [kept])
    origins = list(enumerate(history.origins[kept:], kept))
    state: dict[str, Any] = {"cursor": history.cursor, "saved": history.saved}
    if new.receipt is not before.receipt:
        database.execute("DELETE FROM origins WHERE position = ?", [_RECEIPT])
        if receipt := new.receipt:
            origins.append((_RECEIPT, receipt.origins))
            state["receipt"] = json.dumps([receipt.cursor, receipt.fingerprint])
            state["receipt_dropped"] = pack_numbers(receipt.dropped)
    rows = [
        (at, pack_numbers(each.numbers), pack_numbers(each.ends), each.deltas, _checksum(each.deltas))
        for at, each in origins
    ]
    database.executemany("INSERT INTO origins VALUES (?, ?, ?, ?, ?)", rows)

    if old is None or history.orphaned is not old.history.orphaned:
        state["orphaned"] = pack_numbers(history.orphaned)
    if old is None or new.fingerprint != old.fingerprint:
        state["fingerprint"] = json.dumps(new.fingerprint)
    if old is None or new.known is not old.known:
        state["known"] = new.known and new.known.to_json()
    if old is None or new.layout is not old.layout:
        state["layout"] = new.layout and json.dumps(schema.to_plain(new.layout))
        state["label_map"] = json.dumps(new.layout and new.layout.label_map)
    database.executemany("REPLACE INTO state VALUES (?, ?)", state.items())

    removed = [(tag,) for tag in before.marks.keys() - new.marks.keys()]
    database.executemany("DELETE FROM marks WHERE tag = ?", removed)
    marks = [
        (tag, pack_numbers(records))
        for tag, records in new.marks.items()
        if records is not before.marks.get(tag)
    ]
    database.executemany("REPLACE INTO marks VALUES (?, ?)", marks)


def load(database: sqlite3.Connection) -> Contents | None:
    """None if the journal was never filled. Raises `ValueError` and the like if it is damaged."""
    state = dict(database.execute("SELECT name, value FROM state"))
    if not state:
        return None
    # Fetch all rows: a cursor that an error interrupts holds the file open, and Windows cannot move it then.
    origin_rows = database.execute("SELECT * FROM origins ORDER BY position").fetchall()
    origins = {
        position: Origins(unpack_numbers(numbers), unpack_numbers(ends), _verified(deltas, checksum))
        for position, numbers, ends, deltas, checksum in origin_rows
    }
    receipt = None
    if expected := origins.pop(_RECEIPT, None):
        cursor, stamps = json.loads(state["receipt"])
        receipt = Receipt(cursor, unpack_numbers(state["receipt_dropped"]), expected, _stamps(stamps))
    texts = database.execute("SELECT edit, checksum FROM edits ORDER BY position").fetchall()
    edits = EditList(decode_edit(_verified(text, checksum)) for text, checksum in texts)
    orphaned = unpack_numbers(state["orphaned"])
    history = History(edits, state["cursor"], state["saved"], orphaned, tuple(origins.values()))
    if not (0 <= history.cursor <= len(edits) and 0 <= history.saved <= len(edits)):
        raise ValueError("edits are missing")
    tagged = database.execute("SELECT tag, records FROM marks").fetchall()
    marks = {tag: unpack_numbers(records) for tag, records in tagged}
    layout = None
    if state["layout"]:
        layout = schema.from_plain(Layout, json.loads(state["layout"]))
        layout = replace(layout, label_map=json.loads(state["label_map"]))
    fingerprint = _stamps(json.loads(state["fingerprint"]))
    return Contents(fingerprint, history, marks, layout, receipt, _known(state))


def _stamps(stored: list[list[int]]) -> list[Stamp]:
    return [(size, time, inode) for size, time, inode in stored]


def _known(state: dict[str, Any]) -> KnownSources | None:
    return KnownSources.from_json(state["known"]) if state.get("known") else None


def _checksum(value: str | bytes) -> int:
    return zlib.crc32(value.encode() if isinstance(value, str) else value)


def _verified(value: Any, checksum: int) -> Any:
    if _checksum(value) != checksum:
        raise ValueError("a value does not match its checksum")
    return value
