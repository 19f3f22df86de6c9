"""WIDER FACE's lists: a path, a count, and then a line for each face."""

import itertools
from pathlib import Path

from curator.errors import CuratorError
from curator.exchange.entries import AnnotationSet, ImageEntry, make_instance
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import Line, is_number, parse_integer, split_lines
from curator.exchange.readers.reader import FileHead, SetReader
from curator.exchange.survey import Survey
from curator.geometry import Box, Instance

_FLAGS = ("blur", "expression", "illumination", "invalid", "occlusion", "pose")


def _recognises(head: FileHead) -> bool:
    """Whether an image's path is followed by a count. Reading will refuse a stray word after either."""
    begins_block = any(
        name.names_image and not name.count_after_path and _is_count(count)
        for name, count in itertools.pairwise(head.lines[:4])
    )
    return begins_block or _has_stray_column(head.lines[:3])


def _is_count(line: Line) -> bool:
    return len(line.words) == 1 and line.is_numeric


def _has_stray_column(lines: list[Line]) -> bool:
    if len(lines) < 3:
        return False
    name, count, face = lines
    is_count = len(count.words) == 2 and count.words[0].isdecimal() and not count.names_image
    return name.names_image and is_count and len(face.words) > 4 and all(map(is_number, face.words[:4]))


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    finder = ImageFinder(survey)
    entries = []
    for path in files:
        split = next((word for word in ("train", "val", "test") if word in path.stem.lower()), path.stem)
        for name, *rest in survey.progress.over(_blocks(path, survey)):
            with name.naming(path):
                if not rest or len(rest[0].words) != 1:
                    raise CuratorError(f"the number of faces must follow “{name.path}”, alone on its line.")
                count = parse_integer(rest[0].words[0])
                faces = rest[1:]
                has_placeholder = count == 0 and len(faces) == 1  # A row of zeros stands for no face.
                if count != len(faces) and not has_placeholder:
                    raise CuratorError(f"“{name.path}” announces {count} faces, but {len(faces)} follow.")
            if image := finder.find_listed(name.path, path):
                instances = [_read_instance(line, path) for line in faces[:count]]
                entries.append(ImageEntry(image, name.path, instances, split=split))
    return AnnotationSet(entries)


def _blocks(path: Path, survey: Survey) -> list[list[Line]]:
    blocks: list[list[Line]] = []
    for line in split_lines(survey.text(path)):
        if line.names_image or not blocks:
            blocks.append([])
        blocks[-1].append(line)
    return blocks


def _read_instance(line: Line, path: Path) -> Instance:
    with line.naming(path):
        if len(line.words) < 4:
            raise CuratorError(f"a face is x, y, width and height, but there are {len(line.words)} values.")
        box = Box.from_xywh(*line.numbers(stop=4))
        name = " ".join(line.words[10:])
        if is_number(name):
            raise CuratorError(f"a face is a box and six flags, but “{name}” follows them.")
        flags = zip(_FLAGS, map(parse_integer, line.words[4:10]), strict=False)
        return make_instance(box, name or "face", attributes=dict(flags))


READER = SetReader("WIDER FACE", _recognises, _read)
