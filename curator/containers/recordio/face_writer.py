"""Writing an insightface set. Faces keep their places, and their keys and the ranges are made to fit."""

from array import array
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curator.arrays import Array, Ints, at_every_byte, runs
from curator.containers.recordio import identities
from curator.containers.recordio.framing import frame
from curator.containers.recordio.image_header import RANGE_BYTES, STRUCT, pack_range, read_header, read_range
from curator.containers.recordio.index_file import TRAINING_FILE, property_path
from curator.containers.recordio.numbering import Keys
from curator.containers.recordio.writer import RecordIOWriter, write_durably
from curator.containers.source import Batch, Form
from curator.containers.writer import LEFT_OUT
from curator.errors import CuratorError

MAX_KEYS = 1 << 24
"""Ranges are stored as float32, which skips larger numbers."""


class _RangeRecord(NamedTuple):
    range: identities.Range
    payload: bytes
    given_as: int | None
    """Its number among the records that the writer was given. None for a new one."""


class FaceSetWriter(RecordIOWriter):
    """Holds back the ranges that it is given, and ends the file with true ones."""

    def __init__(self, path: Path, form: Form) -> None:
        super().__init__(path, form)
        self._labels = array("f")
        self._held: list[_RangeRecord] = []
        if self._numbering.starts_with_key_0:
            super().write(pack_range(0, 0, 0))  # It is filled in at the end.
        self._first_face = self.count

    def write(self, payload: bytes, key: bytes | None = None) -> None:
        key_range = read_range(payload)
        if key_range is not None and self._numbering.keys is not Keys.FROM_ZERO:
            self._held.append(_RangeRecord(key_range, payload, len(self._labels) + len(self._held)))
            return
        header = read_header(payload)
        self._labels.append(header.labels[0] if header else np.nan)
        super().write(payload)

    def _has_frames(self, batch: Batch, rows: Ints) -> bool:
        return super()._has_frames(batch, rows) and bool((batch.sizes[rows] > RANGE_BYTES).all())

    def copy(self, batch: Batch, rows: Ints) -> None:
        is_face = batch.sizes[rows] > RANGE_BYTES
        edges = sorted({edge for run in runs(np.flatnonzero(is_face)) for edge in run})
        for part in np.split(rows, edges):
            super().copy(batch, part)

    def _copy_frames(self, batch: Batch, rows: Ints) -> None:
        starts = batch.starts[rows]
        has_list = at_every_byte(batch.buffer, "<u4")[starts] > 0
        labels = at_every_byte(batch.buffer, "<f4")[starts + np.where(has_list, STRUCT.size, 4)]
        self._labels.frombytes(labels.tobytes())
        super()._copy_frames(batch, rows)

    def _settle_keys(self) -> Ints:
        labels = np.array(self._labels, np.float32)
        order = self._order_by_old_key()
        if self._numbering.keys is Keys.FROM_ZERO:
            keys = self._key_faces(order, first_key=0)
        elif self._numbering.keys is Keys.COUNTED:
            keys = self._end_with(self._key_faces(order, first_key=1), [self._count_record()])
        else:
            order, records = self._with_true_ranges(order, _as_identities(labels, self.path))
            keys = self._end_with(self._key_faces(order, first_key=1), records)
        self._write_property(labels)
        return keys

    def _order_by_old_key(self) -> Ints:
        """List the faces by the keys that they had. An added one has the id 0, and goes last."""
        ids = np.array(self._ids[self._first_face :], np.int64)
        if not self._numbering.ids_are_keys:
            return np.arange(len(ids))
        added = np.flatnonzero(ids <= 0)
        if self._numbering.keys is Keys.FROM_ZERO:
            added = added[1:]
        ids[added] = np.iinfo(np.int64).max
        return np.argsort(ids, kind="stable")

    def _key_faces(self, order: Ints, first_key: int) -> Ints:
        """Count the faces in this order. Return the key of each record so far."""
        keys = np.zeros(self.count, np.int64)
        keys[order + self._first_face] = np.arange(len(order)) + first_key
        if self._numbering.ids_are_keys:
            self._set_ids(keys)
        return keys

    def _count_record(self) -> _RangeRecord:
        """Make key 0 of a set that has no ranges. Its second number moves with the first."""
        end = len(self._labels) + 1
        if not self._held:
            return self._new_record((end, end), 0, None)
        old = self._held[0]
        first, stop = old.range
        if np.float32(first) == np.float32(end):
            return old
        return self._new_record((end, stop + end - first if stop >= first else stop), 0, old.given_as)

    def _with_true_ranges(self, order: Ints, of_faces: Ints) -> tuple[Ints, list[_RangeRecord]]:
        """Return the faces in the order of their new keys, and the record of key 0 followed by the ranges."""
        end = len(order) + 1
        held = list(self._held)
        old_key_0 = held.pop(identities.key_0_among([each.range for each in held])) if held else None
        if (
            old_key_0
            and np.array_equal(*np.array([old_key_0.range, (end, end + len(held))], np.float32))
            and identities.are_true([each.range for each in held], of_faces[order])
        ):
            return order, [old_key_0, *held]
        order = order[np.argsort(of_faces[order], kind="stable")]
        ranges = identities.ranges_of(of_faces[order])
        records = [self._new_record((end, end + len(ranges)), 0, old_key_0 and old_key_0.given_as)]
        for at, each in enumerate(ranges):
            records.append(self._new_record(each, end + at, held[at].given_as if at < len(held) else None))
        return order, records

    def _new_record(self, key_range: identities.Range, key: int, given_as: int | None) -> _RangeRecord:
        if key_range[1] > MAX_KEYS:
            raise CuratorError(
                f"{self.path.name} would need keys past {MAX_KEYS:,}, which insightface's ranges cannot "
                "state exactly. Export it in parts, or in another format."
            )
        payload = pack_range(*key_range, key if self._numbering.ids_are_keys else 0)
        return _RangeRecord(key_range, payload, given_as)

    def _end_with(self, face_keys: Ints, records: list[_RangeRecord]) -> Ints:
        """Write key 0 where the source had it, and the ranges. Return every record's key."""
        given = len(self._labels) + len(self._held)
        self.places = np.full(given, LEFT_OUT)
        faces = np.delete(np.arange(given), [each.given_as or 0 for each in self._held])
        self.places[faces] = np.arange(len(faces)) + self._first_face
        keyed = [(0, records[0]), *enumerate(records[1:], len(faces) + 1)]
        if self._numbering.starts_with_key_0:
            self._overwrite(0, frame(records[0].payload))
            self._file.seek(self._size)
            self._note_place(keyed.pop(0)[1], 0)
        elif len(self._held) > 1 and records[0].given_as == self._held[-1].given_as:
            keyed.append(keyed.pop(0))
        for _, record in keyed:
            self._note_place(record, self.count)
            self._write_frame(record.payload)
        return np.concatenate([face_keys, np.array([key for key, _ in keyed], np.int64)])

    def _note_place(self, record: _RangeRecord, place: int) -> None:
        if self.places is not None and record.given_as is not None:
            self.places[record.given_as] = place

    def _write_property(self, labels: Array) -> None:
        """State the number of identities and the size of the faces, if the source did."""
        size = self._numbering.face_size
        if size is not None and self.path.name == TRAINING_FILE:
            classes = int(labels[np.isfinite(labels)].max(initial=-1)) + 1
            write_durably(property_path(self.path), b"%d,%d,%d" % (classes, *size))


def _as_identities(labels: Array, path: Path) -> Ints:
    """Return the labels as integers. Refuse one that no range can be made for."""
    is_identity = (labels >= 0) & (labels <= MAX_KEYS) & (labels == np.floor(labels))
    if not is_identity.all():
        number = int(is_identity.argmin())
        raise CuratorError(
            f"Face {number:,} of {path.name} would have the label {labels[number]:g}. "
            f"An identity is a whole number from 0 to {MAX_KEYS:,}."
        )
    return labels.astype(np.int64)
