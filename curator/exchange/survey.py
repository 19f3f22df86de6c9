"""A reader's view of the disk. What it has read tells later whether the set has changed."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from crc32c import crc32c

from curator.dataset.save_markers import is_marker_name
from curator.errors import CuratorError
from curator.exchange.vocabulary import IGNORED_CLASS, IMAGE_SUFFIX, UNREAD_IMAGE_SUFFIX, class_name
from curator.jobs import SILENT, Progress
from curator.layouts.label_maps import LabelMap, could_be_label_map, read_label_map
from curator.text import MAX_TEXT_BYTES, decode_text, read_bytes, report_if_guessed

MAX_FILES = 5_000_000
MISSING = "Images that were not found were left out"
_EXAMPLES = 20
_NAMES_AN_IMAGE = re.compile(r"\.(jpe?g|png|bmp)\b", re.IGNORECASE)
_PASSED_OVER = (".", "__MACOSX", "@eaDir")


class FileDigest(NamedTuple):
    """What stands for the content of a file that was read."""

    size: int
    checksum: int

    @classmethod
    def of(cls, data: bytes) -> "FileDigest":
        return cls(len(data), crc32c(data))


@dataclass
class Listing:
    """The contents of one folder."""

    files: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    spellings: dict[str, str] = field(default_factory=dict)
    """Each name under itself, and folded."""
    images: dict[str, str] = field(default_factory=dict)
    """Image files by their stem, as it is and folded."""


class Survey:
    """Reads files and folders for a reader, keeping their digests and the reader's notes."""

    def __init__(
        self,
        progress: Progress = SILENT,
        label_map: Path | None = None,
        pending: Mapping[Path, Path | None] | None = None,
        yolo_lines: str | None = None,
    ) -> None:
        """With `pending`, it sees the disk as a save will leave it.

        That says where the bytes of each changed file lie now, or has None for one that will be gone.
        """
        self._pending = pending or {}
        self.label_maps: list[LabelMap] = []
        """Those that have given class names."""
        self.marked_folders: list[Path] = []
        """The folders that bear the marker of a save that is under way."""
        self.progress = progress
        self.watched: dict[str, None] = {}
        """The files that were looked into. No export may write over one."""
        self.digests: dict[Path, FileDigest] = {}
        """The files from which the records are made, apart from image files."""
        self.folders: list[Path] = []
        """The folders that the user named."""
        self.remarks: dict[str, list[str]] = {}
        self.unrecognised: list[Path] = []
        """The files in those folders that may hold annotations, but that no reader knows."""
        self.other_formats: dict[str, list[Path]] = {}
        """The files in those folders that other readers know, by the formats' titles."""
        self.yolo_lines = yolo_lines
        """What the user says that YOLO's lines are."""
        self._label_map = label_map
        self._listings: dict[Path, Listing] = {}

    def for_trial(self) -> "Survey":
        """Make a survey of the same disk, whose notes and digests stay apart from these."""
        trial = Survey(self.progress, self._label_map, self._pending, self.yolo_lines)
        trial.folders = self.folders
        return trial

    def note(self, clause: str, subject: object = None) -> None:
        """Remark on something that was left out or assumed. Remarks with one clause become one sentence."""
        subjects = self.remarks.setdefault(clause, [])
        if subject is not None:
            subjects.append(str(subject))

    def note_unread_images(self, files: Iterable[Path]) -> None:
        """Name those of some files that are images in formats that Curator does not read."""
        for path in files:
            if UNREAD_IMAGE_SUFFIX.search(path.name):
                self.note("Images in formats that Curator does not read were left out", path.name)

    def notes(self) -> list[str]:
        """The remarks, as sentences with examples."""
        return [_sentence(clause, subjects) for clause, subjects in self.remarks.copy().items()]

    def watch(self, path: Path) -> Path:
        """Count a file among the set's own. Returns the path."""
        self.watched[str(path)] = None
        return path

    def locate(self, path: Path) -> Path:
        """Say where a file's bytes lie now."""
        return (self._pending.get(path) or path) if self._pending else path

    def data(self, path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
        """Read a file from which records are made, and keep its digest."""
        self.progress.check()
        data = read_bytes(self.locate(self.watch(path)), limit)
        self.digests[path] = FileDigest.of(data)
        return data

    def text(self, path: Path) -> str:
        """Read a text file as `data` does, whatever its encoding and line ends."""
        decoded = decode_text(self.data(path))
        report_if_guessed(path, decoded)
        return decoded.text

    def is_unchanged(self) -> bool:
        """Whether every file that was read still has the same content."""
        try:
            return all(FileDigest.of(read_bytes(path, old.size)) == old for path, old in self.digests.items())
        except CuratorError:
            return False

    def listing(self, folder: Path) -> Listing:
        """List a folder. One that cannot be read is empty."""
        listing = self._listings.get(folder)
        if listing is None:
            self.progress.check()
            listing = _make_listing(self._contents(folder))
            self._listings[folder] = listing
        return listing

    def _contents(self, folder: Path) -> dict[str, bool]:
        """Name the files and folders in a folder, and say of each whether it is a folder."""
        contents = {}
        with suppress(OSError), os.scandir(folder) as found:
            contents = {each.name: each.is_dir() for each in found if each.is_file() or each.is_dir()}
        if any(map(is_marker_name, contents)):
            self.marked_folders.append(folder)
        for name, is_folder in self._pending_contents.get(folder, {}).items():
            if is_folder is None:
                contents.pop(name, None)
            else:
                contents[name] = is_folder
        return contents

    @cached_property
    def _pending_contents(self) -> dict[Path, dict[str, bool | None]]:
        """By folder, the names that will come, as in `_contents`, and with None those that will go."""
        changes = defaultdict[Path, dict[str, bool | None]](dict)
        for path, stored in self._pending.items():
            changes[path.parent][path.name] = None if stored is None else False
            for folder in path.parents[:-1] if stored else ():
                changes[folder.parent][folder.name] = True
        return changes

    def child(self, folder: Path, *parts: str) -> Path | None:
        """What lies at these parts below a folder, however the names are spelt."""
        for part in parts:
            if part == "..":
                folder = folder.parent
            elif part not in ("", "."):
                spellings = self.listing(folder).spellings
                if (name := spellings.get(part) or spellings.get(fold_name(part))) is None:
                    return None
                folder /= name
        return folder

    def file(self, folder: Path, name: str) -> Path | None:
        """The file of this name in a folder, however it is spelt."""
        listing = self.listing(folder)
        spelling = listing.spellings.get(name) or listing.spellings.get(fold_name(name))
        return folder / spelling if spelling and spelling not in listing.folders else None

    def walk(self, top: Path, depth: int | None = None) -> Iterator[Path]:
        """The files below a folder, in name order. Links are followed, but into no folder twice."""
        pending = [top]
        seen = set()
        count = 0
        while pending:
            folder = pending.pop()
            real = folder.resolve()
            if real in seen:
                continue
            seen.add(real)
            if depth is None and folder.exists() and not os.access(folder, os.R_OK):
                self.note("Folders that cannot be read were left out", folder)
            listing = self.listing(folder)
            count += len(listing.files)
            if count > MAX_FILES:
                raise CuratorError(f"{top} holds more than the limit of {MAX_FILES:,} files.")
            yield from (folder / name for name in listing.files)
            if depth is None or len(folder.parts) - len(top.parts) < depth:
                pending += [folder / name for name in reversed(listing.folders)]

    def images(self, top: Path, depth: int | None = None) -> list[Path]:
        """The image files below a folder."""
        return [path for path in self.walk(top, depth) if IMAGE_SUFFIX.search(path.name)]

    def _label_map_for(self, near: Path, levels: int, named: Path | None) -> LabelMap | None:
        """The user's, or the one that the set names, or else the first in a folder or in those above it."""
        if chosen := self._label_map or named:
            self.data(chosen)
            return self._read_label_map(chosen)
        for folder in [near, *near.parents][:levels]:
            for path in filter(could_be_label_map, map(folder.joinpath, self._side_files(folder))):
                try:
                    found = self._read_label_map(self.watch(path))
                except CuratorError as error:
                    self.note(f"A label map was passed over. {str(error).rstrip('.')}")
                    continue
                if not any(_NAMES_AN_IMAGE.search(name) for name in found.names.values()):
                    self.data(path)
                    return found
        return None

    def _read_label_map(self, path: Path) -> LabelMap:
        return replace(read_label_map(self.locate(path)), path=path)

    def class_names(
        self, near: Path, first: int, levels: int = 2, named: Path | None = None
    ) -> dict[int, str]:
        """A label map's names. A bare list counts from `first`, unless it begins with the background."""
        if (found := self._label_map_for(near, levels, named)) is None:
            return {}
        if any(abs(id_) >= 2**30 for id_ in found.names):
            raise CuratorError(f"{found.path} has a class id beyond the limit of {2**30:,}.")
        self.label_maps.append(found)
        shift = _first_id(found.names[0], first) if found.is_list else 0
        names = {id_ + shift: class_name(name) or "" for id_, name in found.names.items()}
        return {id_: name for id_, name in names.items() if name != IGNORED_CLASS}

    def _side_files(self, folder: Path) -> list[str]:
        names = (name for name in self.listing(folder).files if not IMAGE_SUFFIX.search(name))
        return sorted(names, key=lambda name: not name.lower().endswith((".pbtxt", ".names")))


def fold_name(name: str) -> str:
    """A form that is the same for names that differ only in case or in the encoding of accents."""
    return unicodedata.normalize("NFC", name).lower()


def _first_id(first_name: str, usual: int) -> int:
    """Say from which id a bare list of classes counts."""
    if first_name == IGNORED_CLASS:
        return -1
    return 0 if "background" in first_name.lower() else usual


def _make_listing(contents: Mapping[str, bool]) -> Listing:
    listing = Listing()
    for name in sorted(name for name in contents if not name.startswith(_PASSED_OVER)):
        (listing.folders if contents[name] else listing.files).append(name)
        listing.spellings[name] = name
        listing.spellings.setdefault(fold_name(name), name)
    stems = {
        name: IMAGE_SUFFIX.sub("", name) for name in reversed(listing.files) if IMAGE_SUFFIX.search(name)
    }
    listing.images = {fold_name(stem): name for name, stem in stems.items()}
    listing.images |= {stem: name for name, stem in stems.items()}
    return listing


def _sentence(clause: str, subjects: list[str]) -> str:
    if not subjects:
        return f"{clause}."
    distinct = list(dict.fromkeys(subjects))
    more = f" and {len(distinct) - _EXAMPLES:,} more" if len(distinct) > _EXAMPLES else ""
    return f"{clause} ({len(subjects):,}): {', '.join(each[:200] for each in distinct[:_EXAMPLES])}{more}."
