"""What every carrier offers, and the writer that uses one."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from curator.exchange.entries import ImageEntry
from curator.exchange.losses import Losses
from curator.exchange.patchers.patched_files import PatchedFiles
from curator.exchange.source import SetSource
from curator.exchange.writers.file_names import FileNames
from curator.exchange.writers.pictures import extract_pictures
from curator.exchange.writers.set_format import OutputRecord, SetFormat, Splits
from curator.layouts import Layout

_CARRIED = ("image/object/", "were rounded", "cannot hold polygons", "cannot hold rotated boxes")
"""Words of the writer's losses that the set's own text makes good."""


@dataclass(frozen=True)
class Written:
    """An image that an export has written, and the stem of its file."""

    entry: ImageEntry
    stem: str


WrittenSplits = Mapping[str | None, Sequence[Written]]


@dataclass(frozen=True)
class Originals:
    """A set's annotation files as a save of its objects and classes would leave them."""

    source: SetSource
    edited: Mapping[Path, bytes]

    def read(self, path: Path) -> bytes:
        return self.edited[path] if path in self.edited else PatchedFiles(self.source.survey).read(path)


@dataclass(frozen=True)
class Carrier:
    """How to put a set's own annotations in the place of those that its format's writer has made."""

    format: str
    """The writer's name."""
    carry: Callable[[Path, WrittenSplits, Originals, Losses], None]
    list_unread: Callable[[Originals], Iterable[str]]
    """Names the parts of the files that reading passes over without a note."""
    carried_notes: tuple[str, ...]
    """Words of those notes of the reader that tell of something that is carried."""
    find_obstacle: Callable[[Originals], str | None] = lambda _: None
    """Says why this set's annotations cannot be carried, if they cannot."""
    list_left_behind: Callable[[SetSource], list[str]] = lambda _: []
    """Names the set's other files, which no export holds."""


class CarryingWriter:
    """Writes a set as usual, and then gives it the annotations of the set that it came from."""

    def __init__(self, writer: SetFormat, carrier: Carrier, originals: Originals) -> None:
        self._writer = writer
        self._carrier = carrier
        self._originals = originals

    def carries(self, note: str) -> bool:
        """Tell whether what a reader's note says was left out is in the export after all."""
        return any(words in note for words in self._carrier.carried_notes)

    def leaves_out(self, layout: Layout, feature_names: Iterable[str]) -> list[str]:
        return [loss for loss in self._writer.leaves_out(layout, feature_names) if _is_still_lost(loss)]

    def write(self, out: Path, splits: Splits, layout: Layout) -> list[str]:
        written: dict[str | None, list[Written]] = {split: [] for split in splits}
        noted = {split: self._noting(items, written[split]) for split, items in splits.items()}
        lost = self._writer.write(out, noted, layout)
        folders = FileNames()
        losses = Losses()
        named = {split and folders.claim(split): images for split, images in written.items()}
        self._carrier.carry(out, named, self._originals, losses)
        return [*filter(_is_still_lost, lost), *(f"{loss}." for loss in losses.describe())]

    def _noting(self, items: Iterable[OutputRecord], written: list[Written]) -> Iterator[OutputRecord]:
        """Pass records on to the writer, and list them under the names that it gives them."""
        names = FileNames()
        for item in items:
            (picture,) = extract_pictures([item], names, Losses())
            written.append(Written(self._originals.source.photos[item.number].entry, picture.stem))
            yield item


def _is_still_lost(loss: str) -> bool:
    return not any(words in loss for words in _CARRIED)


def annotation_files(source: SetSource) -> list[Path]:
    """List the files that describe a set's images, each once."""
    return list(dict.fromkeys(entry.file for entry in source.found.entries if entry.file))
