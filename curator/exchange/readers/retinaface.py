"""RetinaFace's label.txt: `# path`, and then a line for each face, with its box and five landmarks.

In SCRFD's labelv2.txt the image's size follows the path, and a box is two corners, not a corner and a size.
"""

import re
from pathlib import Path

from curator.errors import CuratorError
from curator.exchange.entries import AnnotationSet, ImageEntry, flagged_keypoints, make_instance
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import Line, split_lines
from curator.exchange.readers.reader import FileHead, SetReader
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import FACE_POINTS
from curator.geometry import HIDDEN, UNLABELLED, VISIBLE, Box, Instance, Keypoints

_MARK = re.compile(
    r'^[ \t"]*#[ \t,;"]*(?=\S.*\.(jpe?g|png|bmp|webp)([ \t,;]+\d+[ \t,;]+\d+)?[ \t,;"]*$)',
    re.MULTILINE | re.IGNORECASE,
)
"""What stands before an image's path. Other lines that begin so are comments."""
_BOX = 4
_WITH_LANDMARKS = 19
_VISIBILITY = {-1: UNLABELLED, 0: VISIBLE, 1: HIDDEN, 2: HIDDEN}


def _recognises(head: FileHead) -> bool:
    if not _MARK.search(head.text):
        return False
    lines = _split("\n".join(head.text.split("\n", 40)[:40]))
    faces = [line for line in lines if not line.names_image]
    return bool(lines) and lines[0].names_image and len(_MARK.findall(head.text)) >= len(lines) - len(faces)


def _split(text: str) -> list[Line]:
    return split_lines(_MARK.sub("", text))


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    finder = ImageFinder(survey)
    entries = []
    for path in files:
        instances: list[Instance] = []
        has_corners = False
        for line in survey.progress.over(_split(survey.text(path))):
            if not line.names_image:
                with line.naming(path):
                    instances.append(_read_face(line.numbers(), has_corners))
                continue
            instances = []
            has_corners = line.count_after_path == 2
            if image := finder.find_listed(line.path, path):
                entries.append(ImageEntry(image, line.path, instances, file=path))
    has_points = any(instance.keypoints for entry in entries for instance in entry.instances)
    return AnnotationSet(entries, point_names=FACE_POINTS if has_points else ())


def _read_face(values: list[float], has_corners: bool) -> Instance:
    if len(values) not in (_BOX, _WITH_LANDMARKS, _WITH_LANDMARKS + 1):
        raise CuratorError(
            f"a face is a box of 4 numbers, then perhaps 15 for landmarks and 1 for blur, not {len(values)}."
        )
    attributes = {"sharpness": values[_WITH_LANDMARKS]} if len(values) > _WITH_LANDMARKS else {}
    keypoints = _read_landmarks(values[_BOX:_WITH_LANDMARKS])
    box = Box(*values[:_BOX]) if has_corners else Box.from_xywh(*values[:_BOX])
    return make_instance(box, "face", keypoints=keypoints, attributes=attributes)


def _read_landmarks(values: list[float]) -> Keypoints | None:
    flagged: list[float] = []
    for x, y, flag in zip(values[::3], values[1::3], values[2::3], strict=True):
        if flag not in _VISIBILITY:
            raise CuratorError(
                f"a landmark ends with 0 (visible), 1 or 2 (hidden) or -1 (missing), not {flag:g}."
            )
        flagged += (x, y, UNLABELLED if x == y == -1 else _VISIBILITY[int(flag)])
    return flagged_keypoints(flagged)


READER = SetReader("RetinaFace", _recognises, _read)
