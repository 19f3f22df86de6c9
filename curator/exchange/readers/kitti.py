"""KITTI's object labels: a file for each image, and a line for each object."""

from pathlib import Path

from curator.errors import CuratorError
from curator.exchange.entries import AnnotationSet, ImageEntry, make_instance
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import Line, is_number, parse_integer, split_lines
from curator.exchange.readers.reader import FileHead, SetReader
from curator.exchange.survey import Survey
from curator.geometry import Box, Instance

_VALUES = 14
"""Truncation, occlusion, the viewing angle, the box's four sides, and seven values of the 3D box."""
_BOX = slice(3, 7)
_SIZE_IN_3D = slice(7, 10)
_IGNORED_REGION = "DontCare"


def _recognises(head: FileHead) -> bool:
    return head.mostly(_is_object)


def _is_object(line: Line) -> bool:
    """Whether a line is a class's name and KITTI's numbers. The first is a fraction, or -1."""
    name, *rest = line.words
    if len(rest) < _VALUES or is_number(name) or line.names_image or "/" in name or "\\" in name:
        return False
    is_fraction = rest[0].lstrip("+-−").startswith(("0", "1", "."))
    return is_fraction and len(rest) <= _VALUES + 2 and all(map(is_number, rest[:_VALUES]))


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    finder = ImageFinder(survey)
    entries = []
    for path in survey.progress.over(_with_empty_files(files, survey)):
        instances = []
        for line in split_lines(survey.text(path)):
            with line.naming(path):
                instances.append(_read_instance(line, survey))
        if image := finder.find_paired(path):
            entries.append(ImageEntry(image, image.name, instances, file=path))
    return AnnotationSet(entries, survey.class_names(files[0].parent, first=1))


def _with_empty_files(files: list[Path], survey: Survey) -> list[Path]:
    """In a folder, add the label files of the images without objects, which nothing could recognise."""
    found = set(files)
    for folder in {path.parent for path in files} if survey.folders else ():
        others = {path for path in survey.walk(folder, depth=0) if path.suffix == ".txt"} - found
        found |= {path for path in others if FileHead(path, survey.locate(path)).is_blank}
    return sorted(found)


def _read_instance(line: Line, survey: Survey) -> Instance:
    values = line.numbers(1)
    if len(values) not in (_VALUES, _VALUES + 1):
        raise CuratorError(
            f"an object is a class, 14 numbers and perhaps a score, not {len(values)} numbers."
        )
    if max(values[_SIZE_IN_3D]) > 0:
        survey.note("The 3D boxes and viewing angles were left out")
    name = line.words[0]
    attributes: dict[str, int | float | str] = {
        "truncation": values[0],
        "occlusion": parse_integer(values[1]),
        "is_crowd": int(name == _IGNORED_REGION),
    }
    if len(values) > _VALUES:
        attributes["score"] = values[_VALUES]
    return make_instance(Box(*values[_BOX]), name, attributes=attributes)


READER = SetReader("KITTI", _recognises, _read)
