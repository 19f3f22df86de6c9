"""What lies beside a RecordIO file: its `.idx`, im2rec's `.lst` and insightface's `property`."""

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from curator.arrays import Array, Ints
from curator.containers.recordio.image_header import RANGE_BYTES, ImageHeader, read_header, read_range
from curator.containers.recordio.index_file import TRAINING_FILE, index_path, list_path, property_path
from curator.containers.recordio.numbering import PROPERTY_LINE, Numbering, is_face_set
from curator.containers.recordio.source import RecordIOSource
from curator.document import Snapshot
from curator.errors import CuratorError
from curator.save.side_files.rewrite import Rewrite, Update
from curator.text import decode_text, read_bytes

MAX_BYTES = 1 << 30
_INDEX_LINE = re.compile(r"(\s*(\S{1,256})[ \t]+)(\d{1,18})(\s*)")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_COUNT_LINE = re.compile(rb"(?<=\n)\d{1,18}")


def updates(snapshot: Snapshot, rewrites: Sequence[Rewrite]) -> Iterator[Update]:
    """Yield the side files of each RecordIO that was rewritten. A face set's index comes with its records."""
    for rewrite in rewrites:
        if not isinstance(rewrite.old, RecordIOSource):
            continue
        change = _Change(snapshot, rewrite)
        path = rewrite.old.path
        if is_face_set(rewrite.old.form):
            found = [Update(list_path(path), change.face_list)]
            if len(rewrites) == 1 or path.name == TRAINING_FILE:
                found.append(Update(property_path(path), change.updated_property))
        else:
            found = [
                Update(index_path(path), change.updated_index),
                Update(list_path(path), change.updated_list),
            ]
            found.append(Update(path, change.require_no_ranges))
        yield from (update for update in found if update.path.is_file())


class _Lines:
    """The lines of a side file, to be written again in its own encoding."""

    def __init__(self, path: Path) -> None:
        self._decoded = decode_text(read_bytes(path, MAX_BYTES))
        self.lines: list[str] = _LINE.findall(self._decoded.exact_text)

    def replaced(self, lines: list[str], added: list[str]) -> bytes | None:
        """Return the file with these lines, and more after them. None if nothing changes."""
        if lines == self.lines and not added:
            return None
        decoded = self._decoded
        mark = decoded.data.removesuffix(decoded.exact_text.encode(decoded.codec))
        content = (mark if len(mark) <= 4 else b"") + "".join(lines).encode(decoded.codec)
        if added and not lines:
            return content + "".join(f"{line}\n" for line in added).encode(decoded.codec)
        return decode_text(content).with_lines("\n".join(added)) if added else content


class _Change:
    """What a save does to one RecordIO file. Its methods give the new content of the side files."""

    def __init__(self, snapshot: Snapshot, rewrite: Rewrite) -> None:
        assert isinstance(rewrite.old, RecordIOSource)
        assert isinstance(rewrite.new, RecordIOSource)
        self._snapshot = snapshot
        self._old = rewrite.old
        self._new = rewrite.new
        dataset = snapshot.dataset
        self._first = dataset.firsts[dataset.sources.index(rewrite.old)]
        self._is_kept = ~np.isin(np.arange(len(self._old)) + self._first, snapshot.dropped)
        self._edited = self._own(snapshot.changed)
        is_last = rewrite.old is dataset.sources[-1]
        added = np.arange(len(dataset), len(snapshot) if is_last else 0)
        self._added: list[int] = np.setdiff1d(added, snapshot.dropped).tolist()

    def _own(self, numbers: Ints) -> set[int]:
        """Pick this file's records, numbered within it."""
        local = numbers - self._first
        return set(local[(local >= 0) & (local < len(self._old))].tolist())

    def _new_header(self, number: int) -> ImageHeader | None:
        return read_header(self._snapshot.payload(number))

    @cached_property
    def _old_headers(self) -> list[ImageHeader | None]:
        headers = (
            read_header(batch.payload(row)) for batch in self._old.batches() for row in range(len(batch))
        )
        return [header and header._replace(labels=header.labels.copy()) for header in headers]

    @cached_property
    def _index(self) -> tuple[_Lines, dict[int, re.Match[str]], list[int]]:
        """The index, its entries by their lines, and the record that each entry leads to."""
        file = _Lines(index_path(self._old.path))
        matches = {at: _INDEX_LINE.fullmatch(line) for at, line in enumerate(file.lines) if line.strip()}
        entries = {at: match for at, match in matches.items() if match}
        offsets = np.array([int(entry[3]) for entry in entries.values()], np.int64)
        if len(entries) < len(matches) or not np.isin(offsets, self._old.offsets).all():
            raise CuratorError(
                f"It did not match {self._old.path.name}, so it was left alone. Make it again."
            )
        return file, entries, np.searchsorted(self._old.offsets, offsets).tolist()

    @cached_property
    def _added_keys(self) -> list[int]:
        """The keys of the added records: their ids where ids are keys, or else the next that are free."""
        taken = self._kept_keys()
        numbering = self._old.form.options
        ids_are_keys = isinstance(numbering, Numbering) and numbering.ids_are_keys
        highest = max(taken, default=-1)
        keys = []
        for header in map(self._new_header, self._added):
            key = header.id if header and ids_are_keys and header.id not in taken else highest + 1
            highest = max(highest, key)
            taken.add(key)
            keys.append(key)
        return keys

    def _kept_keys(self) -> set[int]:
        if not index_path(self._old.path).is_file():
            return {header.id for header in itertools.compress(self._old_headers, self._is_kept) if header}
        _, entries, numbers = self._index
        kept = itertools.compress(entries.values(), self._is_kept[numbers])
        return {int(entry[2]) for entry in kept if entry[2].isdecimal()}

    def updated_index(self) -> bytes | None:
        """Move each key to its record's new offset."""
        file, entries, numbers = self._index
        offsets = self._new.offsets.tolist()
        places = (self._is_kept.cumsum() - 1).tolist()
        lines = list(file.lines)
        for (at, entry), number in zip(entries.items(), numbers, strict=True):
            lines[at] = f"{entry[1]}{offsets[places[number]]}{entry[4]}" if self._is_kept[number] else ""
        added = zip(self._added_keys, offsets[len(offsets) - len(self._added) :], strict=True)
        return file.replaced(list(filter(None, lines)), [f"{key}\t{offset}" for key, offset in added])

    def updated_list(self) -> bytes | None:
        """Give the list the new labels, if it has the keys and the labels that the records had."""
        file = _Lines(list_path(self._old.path))
        lines = list(file.lines)
        for number, at in enumerate(self._lines_of_records(lines)):
            old = self._old_headers[number]
            new = self._new_header(self._first + number) if number in self._edited else None
            if not self._is_kept[number]:
                lines[at] = ""
            elif old and new:
                lines[at] = _with_labels(lines[at], old.labels, new.labels)
        added = []
        for key, number, name in zip(self._added_keys, self._added, self._added_names(), strict=True):
            if header := self._new_header(number):
                added.append("\t".join([str(key), *map(_label_text, header.labels), name or str(key)]))
        return file.replaced(list(filter(None, lines)), added)

    def _added_names(self) -> Sequence[str]:
        edits = self._snapshot.history.unsaved_additions
        names = [name for edit in edits for addition in edit.additions for name in addition.names]
        return [" ".join(names[number - len(self._snapshot.dataset)].split()) for number in self._added]

    def _lines_of_records(self, lines: Sequence[str]) -> Sequence[int]:
        """Find each record's line. Refuse a list that belongs to another file."""
        by_key = {line.split("\t")[0].strip(): at for at, line in enumerate(lines) if line.strip()}
        found = []
        for header in self._old_headers:
            at = by_key.pop(str(header.id), None) if header else None
            if header and at is not None and _has_labels(lines[at], header.labels):
                found.append(at)
        if by_key or len(found) != len(self._old):
            raise CuratorError(
                f"It did not have the keys and labels of {self._old.path.name}, so it was left alone."
            )
        return found

    def require_no_ranges(self) -> None:
        """Say so if the file has insightface's ranges where no known tool puts them."""
        numbers = np.flatnonzero(self._old.spans[1] == RANGE_BYTES)[:1].tolist()
        if self._snapshot.dataset.message.bookkeeping_feature and any(
            map(read_range, map(self._old.read, numbers))
        ):
            raise CuratorError("It has ranges of keys among its images, and those were not made anew.")

    def face_list(self) -> None:
        """Leave a face set's list alone. It names the photos that went in, and no trainer reads it."""
        raise CuratorError("It lists the faces that the set was made from, and was left alone.")

    def updated_property(self) -> bytes | None:
        """Raise the number of identities above every label, and keep a count of the faces true."""
        old = read_bytes(property_path(self._old.path), MAX_BYTES)
        stated = PROPERTY_LINE.search(old)
        if stated is None:
            raise CuratorError("It does not hold three numbers, so it was left alone.")
        numbers = [*(self._first + number for number in self._edited), *self._added]
        payloads = (self._snapshot.payload(number) for number in numbers)
        headers = (read_header(payload) for payload in payloads if read_range(payload) is None)
        labels = np.array([header.labels[0] for header in headers if header])
        classes = int(labels[np.isfinite(labels)].max(initial=-1)) + 1
        new = old
        if classes > int(stated[1]):
            new = old[: stated.start(1)] + b"%d" % classes + old[stated.end(1) :]
        count = _COUNT_LINE.search(new)
        if count and int(count[0]) == _face_count(self._old):
            new = new[: count.start()] + b"%d" % _face_count(self._new) + new[count.end() :]
        return None if new == old else new


def _face_count(source: RecordIOSource) -> int:
    return int(np.count_nonzero(source.spans[1] != RANGE_BYTES))


def _has_labels(line: str, labels: Array) -> bool:
    try:
        listed = [float(field) for field in line.split("\t")[1:-1]]
    except ValueError:
        return False
    with np.errstate(over="ignore"):
        return np.array_equal(np.array(listed, np.float32), labels, equal_nan=True)


def _with_labels(line: str, old: Array, new: Array) -> str:
    """Put new labels in a line. A value that it has already keeps its spelling."""
    key, *fields, path = line.split("\t")
    spellings = dict(zip(old.tolist(), fields, strict=True))
    texts = []
    for at, label in enumerate(new):
        is_same = at < len(old) and old[at] == label
        texts.append(fields[at] if is_same else spellings.get(float(label), _label_text(label)))
    return "\t".join([key, *texts, path])


def _label_text(label: np.float32) -> str:
    return np.format_float_positional(label, trim="0")
