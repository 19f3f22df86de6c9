"""CelebA's lists of boxes, landmarks and splits, as text or as CSV.

The boxes and `list_landmarks_celeba` describe the whole photos. The aligned crops have the same file names,
but only landmarks of their own.
"""

import re
from pathlib import Path

from curator.errors import CuratorError
from curator.exchange.entries import AnnotationSet, ImageEntry, make_instance
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import Line, parse_integer, split_lines
from curator.exchange.readers.reader import FileHead, SetReader
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import FACE_POINTS
from curator.geometry import Box, Keypoints

_BOX_HEADINGS = ["x_1", "y_1", "width", "height"]
_POINT_HEADINGS = [
    f"{point}_{axis}" for point in ("lefteye", "righteye", "nose", "leftmouth", "rightmouth") for axis in "xy"
]
_PARTITION = "list_eval_partition"
_SPLITS = {0: "train", 1: "val", 2: "test"}
_WHOLE_PHOTOS = "img_celeba"
_ALIGNED_CROPS = "img_align_celeba"
_LIST_NAME = re.compile(r"list_(bbox|landmarks)(_align)?_celeba\.(txt|csv)", re.IGNORECASE)

_Rows = dict[str, list[float]]
"""The numbers of each image, by its name."""


def _recognises(head: FileHead) -> bool:
    return _headings_of(head) is not None


def _headings_of(head: FileHead) -> list[str] | None:
    """Tell a list of boxes or landmarks by its headings. Any table of boxes might have the former."""
    is_counted = bool(head.lines) and len(head.lines[0].words) == 1 and head.lines[0].is_numeric
    for line in head.lines[:4]:
        words = [word.lower() for word in line.words if word.lower() != "image_id"]
        if words == _POINT_HEADINGS:
            return _POINT_HEADINGS
        if words == _BOX_HEADINGS and (is_counted or "celeba" in head.path.name.lower()):
            return _BOX_HEADINGS
    return None


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    lists, folder = _choose_lists(files, survey)
    boxes: _Rows = {}
    points: _Rows = {}
    for path in lists:
        if _headings_of(FileHead(path, survey.locate(path))) == _BOX_HEADINGS:
            boxes |= _read_rows(path, len(_BOX_HEADINGS), survey)
        else:
            points |= _read_rows(path, len(_POINT_HEADINGS), survey)
    splits = _read_splits(lists[0].parent, survey)
    finder = ImageFinder(survey)
    entries = []
    for name in survey.progress.over(list(boxes | points)):
        image = finder.find_inside(folder, name) if folder else finder.find_listed(name, lists[0])
        if image:
            box = Box.from_xywh(*boxes[name]) if name in boxes else None
            keypoints = Keypoints.of(points[name]) if name in points else None
            face = make_instance(box, "face", keypoints=keypoints)
            entries.append(ImageEntry(image, name, [face], split=splits.get(name)))
    return AnnotationSet(entries, point_names=FACE_POINTS if points else ())


def _choose_lists(files: list[Path], survey: Survey) -> tuple[list[Path], Path | None]:
    """Choose between the whole photos and the aligned crops. Returns their lists, and their folder if any."""
    near = files[0].parent
    whole_photos = _find_image_folder(near, _WHOLE_PHOTOS, survey)
    aligned_crops = _find_image_folder(near, _ALIGNED_CROPS, survey)
    aligned = [path for path in files if _is_aligned(path)]
    has_only_crops = aligned_crops is not None and whole_photos is None
    if aligned and (has_only_crops or aligned == files):
        return aligned, aligned_crops
    if has_only_crops:
        raise CuratorError(
            f"{files[0]} describes CelebA's whole photos, in “{_WHOLE_PHOTOS}”, but only the aligned crops "
            "were found. For those, open list_landmarks_align_celeba."
        )
    beside = [near / name for name in survey.listing(near).files if _LIST_NAME.fullmatch(name)]
    return [path for path in dict.fromkeys(files + beside) if not _is_aligned(path)], whole_photos


def _is_aligned(path: Path) -> bool:
    return "align" in path.name.lower()


def _find_image_folder(near: Path, name: str, survey: Survey) -> Path | None:
    for top in (near, near.parent):
        for parts in ([name, name], [name], ["Img", name]):
            if folder := survey.child(top, *parts):
                return folder
    return None


def _read_splits(near: Path, survey: Survey) -> dict[str, str]:
    folders = filter(None, (near, survey.child(near.parent, "Eval")))
    found = (survey.file(folder, _PARTITION + suffix) for folder in folders for suffix in (".txt", ".csv"))
    path = next(filter(None, found), None)
    rows = _read_rows(path, 1, survey) if path else {}
    return {name: _SPLITS.get(int(number), f"{number:g}") for name, (number,) in rows.items()}


def _read_rows(path: Path, count: int, survey: Survey) -> _Rows:
    """Read the lines that follow the number of images and the headings."""
    lines = split_lines(survey.text(path))
    first = next((at for at, line in enumerate(lines[:5]) if line.names_image), min(len(lines), 2))
    rows: _Rows = {}
    for line in survey.progress.over(lines[first:]):
        with line.naming(path):
            values = line.numbers(line.path_length)
            if len(values) != count:
                raise CuratorError(f"an image's name is followed by {count} numbers, not {len(values)}.")
            if line.path in rows:
                raise CuratorError(f"“{line.path}” is listed twice.")
        rows[line.path] = values
    if _announced_count(lines[:first]) not in (None, len(rows)):
        survey.note("Lists with another number of images than they announce were read as they are", path.name)
    return rows


def _announced_count(headings: list[Line]) -> int | None:
    counts = (line.words[0] for line in headings if len(line.words) == 1 and line.words[0].isdecimal())
    return next(map(parse_integer, counts), None)


READER = SetReader("CelebA", _recognises, _read)
