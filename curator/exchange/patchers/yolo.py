"""Saving into a YOLO set: its label files, its lists of images and its names of classes."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from curator.errors import CannotHold
from curator.exchange.changes import EntryChange, SetChange
from curator.exchange.entries import ImageEntry
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import split_lines
from curator.exchange.patchers.patched_files import PatchedFiles
from curator.exchange.patchers.patcher import Patcher, Starter, image_file
from curator.exchange.patchers.split_places import SplitPlaces, move
from curator.exchange.patchers.yolo_lines import LineStyle, edit_labels
from curator.exchange.patchers.yolo_names import add_split, edit_class_count, edit_names, spell_name
from curator.exchange.patchers.yolo_outlines import fit_to_lines
from curator.exchange.readers import yolo
from curator.exchange.readers.reader import FileHead
from curator.exchange.source import SetSource
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import UNUSED_CLASS
from curator.geometry import Box, Keypoints, Polygon, RotatedBox

_FIRST_FILE = "data.yaml"
_IMAGE_FOLDERS = ("images", "jpegimages")
_MOST_CLASSES = 100_000


class _YoloSet:
    """A set that is being changed."""

    def __init__(self, change: SetChange, source: SetSource, files: PatchedFiles) -> None:
        dropped = {each.number for each in change.entries if each.is_dropped}
        self._kept = {photo.entry.image for at, photo in enumerate(source.photos) if at not in dropped}
        """An image that two lists name is two records, and stays if either does."""
        self._edited: set[Path] = set()
        self._source = source
        self._files = files
        self._places = SplitPlaces(source)
        self.new_splits: dict[str, str | None] = {}
        """The splits that are started, each with the one after which it is modelled."""
        self._entries = source.found.entries

    def save(self, change: EntryChange) -> None:
        entry = change.entry
        image = image_file(entry)
        if change.is_dropped:
            self._drop(entry)
            return
        if change.split is not None:
            image = self._change_split(change)
        if change.changes_objects:
            path = entry.file or self._new_label_path(image)
            if path in self._edited:
                raise CannotHold(f"Two records were edited that share one label file, {path}.")
            self._edited.add(path)
            self._files.changes.warnings += fit_to_lines(change, self._source.found.line_kind)
            edit_labels(self._files.open_or_start(path, self._style.line_end), change, self._style)

    def _drop(self, entry: ImageEntry) -> None:
        is_kept = entry.image in self._kept
        for path, number in self._lists_of_split(entry) if is_kept else self._listings[image_file(entry)]:
            self._files.open(path).delete_lines([number])
        if entry.file and not is_kept:
            self._files.changes.set_aside.append(entry.file)

    @cached_property
    def _style(self) -> LineStyle:
        """The style of the first line that has landmarks, or else of the first of all."""
        objects = [(entry, at) for entry in self._entries for at in range(len(entry.instances))]
        posed = (each for each in objects if each[0].instances[each[1]].keypoints)
        if not objects:
            return LineStyle()
        entry, at = next(posed, objects[0])
        patch = self._files.open(entry.file)
        lines = {line.number: line for line in split_lines(patch.plain_text)}
        return LineStyle.of(patch, lines[entry.object_places[at]], entry.instances[at])

    @cached_property
    def _label_folders(self) -> dict[Path, Path]:
        return {image_file(entry).parent: entry.file.parent for entry in self._entries if entry.file}

    def _new_label_path(self, image: Path) -> Path:
        """Say where an image's label file belongs: with those of its neighbours, or where YOLO looks."""
        return (self._label_folders.get(image.parent) or _usual_label_folder(image)) / f"{image.stem}.txt"

    # Splits

    @cached_property
    def _listings(self) -> dict[Path, list[tuple[Path, int]]]:
        """For each image, the lists that name it and the lines on which they do."""
        labels = {entry.file for entry in self._entries}
        texts = [path for path in map(Path, self._source.survey.watched) if path.suffix.lower() == ".txt"]
        finder = ImageFinder(Survey())
        listings = defaultdict(list)
        for path in texts:
            if path not in labels and yolo.LISTS.recognises(FileHead(path)):
                for line in split_lines(self._files.open(path).plain_text):
                    if image := finder.find_listed(line.path, path):
                        listings[image].append((path, line.number))
        return listings

    def _lists_of_split(self, entry: ImageEntry) -> list[tuple[Path, int]]:
        """Find where an image is in its split's lists. Of several, their names must tell which those are."""
        read = [each for each in self._listings[image_file(entry)] if each[0] in self._source.survey.digests]
        if len({path for path, _ in read}) < 2:
            return read
        own = [(path, number) for path, number in read if (entry.split or "") in path.stem]
        if not own:
            raise CannotHold(f"{entry.name} is in several lists, and none is named for “{entry.split}”.")
        return own

    def _change_split(self, change: EntryChange) -> Path:
        """Move an image to the list or the folder of another split. Returns the path that it will have."""
        entry = change.entry
        image = image_file(entry)
        example = self._places.example(change)
        if example is None:
            self.new_splits.setdefault(change.split or "", entry.split)
        old_lists = self._lists_of_split(entry)
        if example and bool(old_lists) != bool(self._lists_of_split(example)):
            raise CannotHold(
                f"{entry.name} cannot move between a split that is a list and one that is a folder."
            )
        if old_lists:
            path, number = old_lists[0]
            new_list = self._lists_of_split(example)[0][0] if example else self._places.renamed(path, change)
            if new_list == path:
                raise self._places.no_place(change)
            old = self._files.open(path)
            self._files.open_or_start(new_list, old.line_end).add_line(old.line(number))
            for path, number in old_lists:
                self._files.open(path).delete_lines([number])
            return image
        neighbour = self._places.neighbour(change)
        target = image_file(neighbour).with_name(image.name)
        if neighbour.file:
            self._label_folders.setdefault(target.parent, neighbour.file.parent)
        labels = self._new_label_path(target)
        move(image, target, self._files.changes)
        if entry.file:
            move(entry.file, labels, self._files.changes)
        elif labels.exists():
            raise CannotHold(f"{entry.name} cannot move, because it would take the labels in {labels}.")
        return target


def _usual_label_folder(image: Path) -> Path:
    for above in image.parents:
        if above.name.lower() in _IMAGE_FOLDERS and (above.parent / "labels").is_dir():
            return above.parent / "labels" / image.parent.relative_to(above)
    return image.parent


def _count_classes(ids: Sequence[int]) -> int:
    if not 0 <= min(ids) <= max(ids) < _MOST_CLASSES:
        raise CannotHold(f"YOLO lists its classes from 0 on, so their ids must be below {_MOST_CLASSES:,}.")
    return max(ids) + 1


def _patch(change: SetChange, source: SetSource, files: PatchedFiles) -> None:
    changing = _YoloSet(change, source, files)
    for each in change.entries:
        changing.save(each)
    count = _count_classes(list(change.new_names)) if change.new_names else 0
    for path in source.survey.digests:
        is_yaml = path.suffix.lower() in (".yaml", ".yml")
        if not is_yaml and path.suffix.lower() != ".data":
            continue
        for split, like in changing.new_splits.items():
            add_split(files.open(path), split, like)
        if count and is_yaml:
            edit_names(files.open(path), change.new_names)
        elif count:
            edit_class_count(files.open(path), count)


def _start(change: SetChange, source: SetSource, files: PatchedFiles) -> None:
    """Write a data.yaml, and the labels where Ultralytics looks for them."""
    names = {**change.old_names, **change.new_names}
    ids = range(_count_classes([0, *names]))
    lines = ["train: .", "val: .", "names:"]
    lines += [f"  {id_}: {spell_name(names.get(id_, UNUSED_CLASS.format(id_)))}" for id_ in ids]
    count = max((len(each.keypoints or ()) for entry in change.entries for each in entry.added), default=0)
    if count:
        lines.append(f"kpt_shape: [{count}, 3]")
    files.create(source.path / _FIRST_FILE, "\n".join(lines) + "\n")
    for each in change.entries:
        if not each.is_dropped:
            labels = _first_label_path(image_file(each.entry), source.path)
            edit_labels(files.create(labels, ""), each, LineStyle(point_count=count))


def _first_label_path(image: Path, top: Path) -> Path:
    """Place a label file: under `labels` for a photo under the set's `images`, and otherwise beside it."""
    parts = image.with_suffix(".txt").relative_to(top).parts
    return top.joinpath("labels", *parts[1:]) if parts[0] == "images" else top.joinpath(*parts)


PATCHER = Patcher("YOLO", _patch, (Box, Keypoints, Polygon, RotatedBox), ("score",))
STARTER = Starter(
    Patcher("YOLO", _start, (Box, Keypoints), has_splits=False), in_fractions=True, upright=True
)
