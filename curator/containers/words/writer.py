"""Writing a text-recognition database, whose readers count through the numbers of its keys."""

import numpy as np

from curator.containers.words.pairing import NUMBERED_KEY, Numbering
from curator.containers.words.payloads import COUNT_KEY, ENTRY, PICTURE, is_joined, split
from curator.containers.writer import LEFT_OUT, Writer
from curator.errors import CuratorError


class WordWriter(Writer):
    """Writes each picture with its other entries, closes the gaps that drops leave, and states the count."""

    def __init__(self, database: Writer, numbering: Numbering) -> None:
        """`database` must take keys in any order. This writer finishes and closes it."""
        super().__init__(database.path, database.form)
        self._database = database
        self._numbering = numbering
        self._next_number = numbering.first
        self._has_gaps = False
        self._picture_count = 0
        self._new_suffixes: dict[bytes, bytes] = {}
        self._given: list[bytes] = []
        """For each record, the key that it is written under, or the old key of an entry that is made anew."""
        self._made_anew: list[int] = []
        self._written: list[bytes] = []
        self._strays: list[tuple[bytes, bytes]] = []

    def write(self, payload: bytes, key: bytes | None = None) -> None:
        if not is_joined(payload):
            key = key or b"other entry %d" % len(self._strays)
            self._strays.append((key, payload))
            self._given.append(key)
            return
        values = split(payload)
        if ENTRY in values:
            self._made_anew.append(len(self._given))
            self._given.append(values[ENTRY])
            return
        suffix = self._new_suffix(key)
        self._given.append(b"%s-%s" % (PICTURE, suffix))
        for prefix, value in values.items():
            self._put(b"%s-%s" % (prefix, suffix), value)

    def _new_suffix(self, key: bytes | None) -> bytes:
        """Give a picture its number, as the keys spell it."""
        old = NUMBERED_KEY.fullmatch(key or b"")
        suffix = self._numbering.suffix(self._next_number)
        if old and self._numbering.count is None:
            self._has_gaps = True
            suffix = old[2]
        if old:
            self._new_suffixes[old[2]] = suffix
        self._next_number = max(self._next_number, int(suffix) + 1)
        self._picture_count += 1
        return suffix

    def _put(self, key: bytes, value: bytes) -> None:
        self._database.write(value, key)
        self._written.append(key)
        self.count += 1

    def _finish(self) -> None:
        stated = self._numbering.stated_count
        if stated is not None:
            is_unchanged = self._has_gaps or self._picture_count == self._numbering.count
            self._put(COUNT_KEY, stated if is_unchanged else b"%d" % self._picture_count)
        taken = set(self._written) if self._strays else set()
        for key, value in self._strays:
            if key in taken:
                name = key.decode(errors="backslashreplace")
                raise CuratorError(f"The entry “{name}” has no picture, and another needs its key. Drop it.")
            self._put(key, value)
        self._database._finish()
        self._note_places()

    def _note_places(self) -> None:
        for at in self._made_anew:
            if old := NUMBERED_KEY.fullmatch(self._given[at]):
                self._given[at] = b"%s-%s" % (old[1], self._new_suffixes.get(old[2], b""))
        places = {key: place for place, key in enumerate(sorted(self._written))}
        self.places = np.array([places.get(key, LEFT_OUT) for key in self._given], np.int64)

    def _close(self) -> None:
        self._database._close()
