"""A journal's tables, and the steps that bring an older journal up to date."""

from __future__ import annotations

import json
import sqlite3
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from curator import schema
from curator.arrays import NO_INTS
from curator.containers import Stamp
from curator.dataset.made_up import PhotoKey
from curator.document.edit_list import EditList, shared_length
from curator.document.edits import Edit
from curator.document.encoding import pack_numbers, unpack_numbers
from curator.document.guesses import ROW_LENGTH, Guesses
from curator.document.history import History, Receipt
from curator.document.journal.contents import Contents
from curator.document.journal.known_sources import KnownSources
from curator.document.tags import Marks
from curator.document.undo_splices import UndoSplices
from curator.layouts import Layout
from curator.layouts.store import with_implied_traits

_RECEIPT = -1
"""The position in `origins` of a save that may or may not have reached the disk."""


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
    """Give the large values checksums: SQLite does not notice a changed byte within a value.

    Version 2 also brings the operation `set-items`, and edits that carry a layout.
    """
    database.create_function("crc32", 1, _checksum)
    for table, column in (("edits", "edit"), ("origins", "deltas")):
        database.execute(f"ALTER TABLE {table} ADD COLUMN checksum INTEGER")
        database.execute(f"UPDATE {table} SET checksum = crc32({column})")


def _allow_additions(database: sqlite3.Connection) -> None:
    """Change no table. This version brings the operation `add`, and the state `appended`."""


def _add_roster(database: sqlite3.Connection) -> None:
    database.execute("CREATE TABLE roster (number INTEGER PRIMARY KEY, path TEXT, digest TEXT)")


def _allow_strokes(database: sqlite3.Connection) -> None:
    """Change no table. This version brings the operation `paint`."""


def _add_guesses(database: sqlite3.Connection) -> None:
    """Add the objects that are a model's. Steps now name theirs, under `guessed`."""
    database.execute("CREATE TABLE guesses (edit INTEGER PRIMARY KEY, places BLOB)")


_MIGRATIONS = (_create_tables, _add_checksums, _allow_additions, _add_roster, _allow_strokes, _add_guesses)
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
    # Version 1 did not store the count, and all of its edits needed saving.
    was_modified = state["cursor"] != state["saved"] or len(unpack_numbers(state["orphaned"])) > 0
    is_saving = database.execute("SELECT 1 FROM origins WHERE position = ?", [_RECEIPT]).fetchone()
    return Summary(
        known,
        expected=_stamps(json.loads(state["receipt"])[1]) if is_saving else [],
        has_edits=bool(state.get("unsaved", was_modified)),
        has_marks=database.execute("SELECT 1 FROM marks").fetchone() is not None,
    )


def store(
    database: sqlite3.Connection, old: Contents | None, new: Contents, encoded: Mapping[Edit, str]
) -> None:
    """Write what differs between `old`, which the tables hold, and `new`. Some edits may be `encoded`."""
    before = old or Contents()
    _store_edits(database, before.history.edits, new.history.edits, encoded)
    _store_origins(database, before, new)
    _store_state(database, old, new)
    _store_marks(database, before.marks, new.marks)
    _store_guesses(database, before.guesses, new.guesses)
    if old is None or new.roster is not old.roster:
        _store_roster(database, old.roster if old else None, new.roster)


def _store_edits(
    database: sqlite3.Connection, old: EditList, new: EditList, encoded: Mapping[Edit, str]
) -> None:
    kept = old.shared_length(new)
    database.execute("DELETE FROM edits WHERE position >= ?", [kept])
    for position, edit in enumerate(new[kept:], kept):
        text = encoded.get(edit) or edit.encode()
        database.execute("INSERT INTO edits VALUES (?, ?, ?)", [position, text, _checksum(text)])


def _store_origins(database: sqlite3.Connection, old: Contents, new: Contents) -> None:
    kept = shared_length(old.history.origins, new.history.origins)
    database.execute("DELETE FROM origins WHERE position >= ?", [kept])
    added = list(enumerate(new.history.origins[kept:], kept))
    if new.receipt is not old.receipt:
        database.execute("DELETE FROM origins WHERE position = ?", [_RECEIPT])
        if new.receipt:
            added.append((_RECEIPT, new.receipt.origins))
    rows = [
        (position, pack_numbers(each.numbers), pack_numbers(each.ends), each.deltas, _checksum(each.deltas))
        for position, each in added
    ]
    database.executemany("INSERT INTO origins VALUES (?, ?, ?, ?, ?)", rows)


def _store_state(database: sqlite3.Connection, old: Contents | None, new: Contents) -> None:
    history = new.history
    state: dict[str, Any] = {
        "cursor": history.cursor,
        "saved": history.saved,
        "unsaved": history.unsaved_count,
    }
    if new.receipt and (old is None or new.receipt is not old.receipt):
        state["receipt"] = json.dumps([new.receipt.cursor, new.receipt.fingerprint])
        state["receipt_dropped"] = pack_numbers(new.receipt.dropped)
        order = new.receipt.order
        state["receipt_order"] = None if order is None else json.dumps(order.tolist())
    if old is None or history.orphaned is not old.history.orphaned:
        state["orphaned"] = pack_numbers(history.orphaned)
    if old is None or history.appended is not old.history.appended:
        state["appended"] = pack_numbers(history.appended)
    if old is None or new.fingerprint != old.fingerprint:
        state["fingerprint"] = json.dumps(new.fingerprint)
    if old is None or new.known is not old.known:
        state["known"] = new.known and new.known.to_json()
    if old is None or new.layout is not old.layout:
        state["layout"] = new.layout and json.dumps(schema.to_plain(new.layout))
        state["label_map"] = json.dumps(new.layout and new.layout.label_map)
    database.executemany("REPLACE INTO state VALUES (?, ?)", state.items())


def _store_marks(database: sqlite3.Connection, old: Marks, new: Marks) -> None:
    removed = [(tag,) for tag in old.keys() - new.keys()]
    database.executemany("DELETE FROM marks WHERE tag = ?", removed)
    changed = [(tag, pack_numbers(records)) for tag, records in new.items() if records is not old.get(tag)]
    database.executemany("REPLACE INTO marks VALUES (?, ?)", changed)


def _store_guesses(database: sqlite3.Connection, old: Guesses, new: Guesses) -> None:
    if new is old:
        return
    database.executemany("DELETE FROM guesses WHERE edit = ?", [(edit,) for edit in old.keys() - new.keys()])
    changed = [
        (edit, rows.astype("<f8").tobytes()) for edit, rows in new.items() if rows is not old.get(edit)
    ]
    database.executemany("REPLACE INTO guesses VALUES (?, ?)", changed)


def _store_roster(
    database: sqlite3.Connection, old: Mapping[int, PhotoKey] | None, new: Mapping[int, PhotoKey]
) -> None:
    if old is None or not old.items() <= new.items():
        database.execute("DELETE FROM roster")
        old = {}
    added = [(number, *new[number]) for number in new.keys() - old.keys()]
    database.executemany("INSERT INTO roster VALUES (?, ?, ?)", added)


def load(database: sqlite3.Connection) -> Contents | None:
    """Read a journal. None if it was never filled. Raises `ValueError` and the like if it is damaged."""
    state = dict(database.execute("SELECT name, value FROM state"))
    if not state:
        return None
    # Fetch all rows: a cursor that an error interrupts holds the file open, and Windows cannot move it then.
    origin_rows = database.execute("SELECT * FROM origins ORDER BY position").fetchall()
    edit_rows = database.execute("SELECT edit, checksum FROM edits ORDER BY position").fetchall()
    mark_rows = database.execute("SELECT tag, records FROM marks").fetchall()
    roster_rows = database.execute("SELECT number, path, digest FROM roster").fetchall()
    guess_rows = database.execute("SELECT edit, places FROM guesses").fetchall()

    origins = {
        position: UndoSplices(unpack_numbers(numbers), unpack_numbers(ends), _verify(deltas, checksum))
        for position, numbers, ends, deltas, checksum in origin_rows
    }
    receipt = None
    if _RECEIPT in origins:
        cursor, stamps = json.loads(state["receipt"])
        dropped = unpack_numbers(state["receipt_dropped"])
        order = np.array(json.loads(state["receipt_order"]), np.int64) if state.get("receipt_order") else None
        receipt = Receipt(cursor, dropped, origins.pop(_RECEIPT), _stamps(stamps), order)

    edits = EditList(Edit.decode(_verify(text, checksum)) for text, checksum in edit_rows)
    orphaned = unpack_numbers(state["orphaned"])
    appended = unpack_numbers(state["appended"]) if "appended" in state else NO_INTS
    history = History(edits, state["cursor"], state["saved"], orphaned, tuple(origins.values()), appended)
    if not (0 <= history.cursor <= len(edits) and 0 <= history.saved <= len(edits)):
        raise ValueError("edits are missing")

    marks = {tag: unpack_numbers(records) for tag, records in mark_rows}
    layout = None
    if state["layout"]:
        layout = with_implied_traits(schema.from_plain(Layout, json.loads(state["layout"])))
        layout = replace(layout, label_map=json.loads(state["label_map"]))
    fingerprint = _stamps(json.loads(state["fingerprint"]))
    roster = {number: PhotoKey(path, digest) for number, path, digest in roster_rows}
    guesses = {edit: np.frombuffer(places, "<f8").reshape(-1, ROW_LENGTH) for edit, places in guess_rows}
    return Contents(fingerprint, history, marks, layout, receipt, _known(state), roster, guesses)


def _stamps(stored: list[list[int]]) -> list[Stamp]:
    return [(size, time, inode) for size, time, inode in stored]


def _known(state: dict[str, Any]) -> KnownSources | None:
    return KnownSources.from_json(state["known"]) if state.get("known") else None


def _checksum(value: str | bytes) -> int:
    return zlib.crc32(value.encode() if isinstance(value, str) else value)


def _verify(value: Any, checksum: int) -> Any:
    if _checksum(value) != checksum:
        raise ValueError("a value does not match its checksum")
    return value
