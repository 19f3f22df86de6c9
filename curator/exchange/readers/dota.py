"""DOTA: a file for each image, and for each object a line of four corners, a class and its difficulty."""

from pathlib import Path

from curator.errors import CuratorError
from curator.exchange.entries import AnnotationSet, ImageEntry, make_instance
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import Line, is_number, parse_integer, split_lines
from curator.exchange.readers.reader import FileHead, SetReader
from curator.exchange.survey import Survey
from curator.geometry import Instance, RotatedBox

_CORNERS = 8
_HEADINGS = ("imagesource:", "gsd:", "acquisition")


def _recognises(head: FileHead) -> bool:
    is_in_place = head.path.parent.name.lower().startswith("labeltxt")
    if is_in_place and head.is_blank:
        return True
    return head.mostly(lambda line: _is_heading(line) or _is_object(line, is_in_place))


def _is_heading(line: Line) -> bool:
    return line.words[0].lower().startswith(_HEADINGS)


def _is_object(line: Line, is_in_place: bool) -> bool:
    """Whether eight numbers are followed by a name. Sets of scene text look alike, but have no difficulty."""
    words = line.words
    if len(words) <= _CORNERS or not all(map(is_number, words[:_CORNERS])):
        return False
    has_difficulty = len(words) == _CORNERS + 2 and words[-1] in ("0", "1", "2")
    return is_in_place or (has_difficulty and not is_number(words[_CORNERS]))


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    finder = ImageFinder(survey)
    entries = []
    for path in survey.progress.over(files):
        instances = []
        for line in split_lines(survey.text(path)):
            if _is_heading(line):
                survey.note("The images' sources and ground sample distances were left out")
                continue
            with line.naming(path):
                instances.append(_read_instance(line))
        if image := finder.find_paired(path):
            entries.append(ImageEntry(image, image.name, instances, file=path))
    return AnnotationSet(entries, survey.class_names(files[0].parent, first=1))


def _read_instance(line: Line) -> Instance:
    if len(line.words) not in (_CORNERS + 1, _CORNERS + 2):
        raise CuratorError(
            f"an object is 8 numbers, a class and perhaps its difficulty, not {len(line.words)} words."
        )
    name, *rest = line.words[_CORNERS:]
    attributes = {"difficult": parse_integer(rest[0]) if rest else 0}
    return make_instance(None, name, attributes=attributes, region=RotatedBox.of(line.numbers(0, _CORNERS)))


READER = SetReader("DOTA", _recognises, _read)
