"""WFLW's lists: a line for each face, with 98 landmarks, a box, six flags and the image's path."""

from pathlib import Path

from curator.errors import CuratorError
from curator.exchange.entries import AnnotationSet, ImageEntry, make_instance
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import Line, is_number, parse_integer, split_lines
from curator.exchange.readers.reader import FileHead, SetReader
from curator.exchange.survey import Survey
from curator.geometry import Box, Instance, Keypoints
from curator.geometry.skeleton import Skeleton
from curator.layouts.skeletons import numbered_points

_POINTS = 98
_BOX_START = 2 * _POINTS
_FLAGS_START = _BOX_START + 4
_FLAGS = ("pose", "expression", "illumination", "makeup", "occlusion", "blur")
_NUMBERS = _FLAGS_START + len(_FLAGS)
_SKELETON = Skeleton(
    "wflw-98",
    numbered_points(_POINTS),
    edges=(
        tuple(range(33)),  # The jaw.
        (*range(33, 42), 33),  # The brows.
        (*range(42, 51), 42),
        tuple(range(51, 55)),  # The nose.
        tuple(range(55, 60)),
        (*range(60, 68), 60),  # The eyes.
        (*range(68, 76), 68),
        (*range(76, 88), 76),  # The lips.
        (*range(88, 96), 88),
    ),
    pairs=(
        *((point, 32 - point) for point in range(16)),
        *((33, 46), (34, 45), (35, 44), (36, 43), (37, 42), (38, 50), (39, 49), (40, 48), (41, 47)),
        *((55, 59), (56, 58)),
        *((60, 72), (61, 71), (62, 70), (63, 69), (64, 68), (65, 75), (66, 74), (67, 73), (96, 97)),
        *((76, 82), (77, 81), (78, 80), (87, 83), (86, 84), (88, 92), (89, 91), (95, 93)),
    ),
    left="image",
)


def _recognises(head: FileHead) -> bool:
    return head.mostly(lambda line: len(line.words) > _NUMBERS and line.names_image and _has_numbers(line))


def _has_numbers(line: Line) -> bool:
    return all(map(is_number, line.words[:_NUMBERS]))


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    finder = ImageFinder(survey)
    entries = []
    for path in files:
        faces: dict[str, list[Instance]] = {}
        for line in survey.progress.over(split_lines(survey.text(path))):
            with line.naming(path):
                face = _read_face(line)
            faces.setdefault(" ".join(line.words[_NUMBERS:]), []).append(face)
        split = path.stem.rpartition("_")[2]
        for name, instances in faces.items():
            if image := finder.find_listed(name, path):
                entries.append(ImageEntry(image, name, instances, split=split, file=path))
    return AnnotationSet(entries, skeletons=(_SKELETON,))


def _read_face(line: Line) -> Instance:
    is_path_last = line.path_length == len(line.words) > _NUMBERS
    if not is_path_last or is_number(line.words[_NUMBERS]):
        raise CuratorError(f"a face is {_NUMBERS} numbers and the path of its image.")
    values = line.numbers(stop=_NUMBERS)
    return make_instance(
        Box(*values[_BOX_START:_FLAGS_START]),
        "face",
        keypoints=Keypoints.of(values[:_BOX_START]),
        attributes=dict(zip(_FLAGS, map(parse_integer, values[_FLAGS_START:]), strict=True)),
    )


READER = SetReader("WFLW", _recognises, _read)
