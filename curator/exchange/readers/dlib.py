"""dlib's XML, as imglab writes it: boxes, each with named parts."""

import math
from pathlib import Path
from xml.etree.ElementTree import Element

from curator.errors import CuratorError, naming
from curator.exchange.entries import AnnotationSet, ImageEntry, make_instance
from curator.exchange.finder import ImageFinder
from curator.exchange.readers.reader import FileHead, SetReader
from curator.exchange.readers.xml_files import is_yes, parse_xml, read_numbers, stated_size, tags_in, text_at
from curator.exchange.survey import Survey
from curator.geometry import Box, Instance, Keypoints

_SIDES = ("left", "top", "width", "height")
_FLAGS = {"difficult": "difficult", "truncated": "truncated", "occluded": "occluded", "ignore": "is_crowd"}
"""By dlib's names. Like a crowd, a box to ignore counts neither for nor against a detector."""


def _recognises(head: FileHead) -> bool:
    tags = tags_in(head)
    return tags[:1] == ["dataset"] and "images" in tags


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    roots = _parse_files(files, survey)
    point_names = _list_part_names(list(roots.values()))
    finder = ImageFinder(survey)
    entries = []
    for path, root in roots.items():
        for place, element in enumerate(survey.progress.over(root.findall("images/image"))):
            name = element.get("file", "")
            with naming(f"{path}, image {place + 1}"):
                instances = [_read_instance(box, point_names, survey) for box in element.findall("box")]
                size = stated_size(element)
            if image := finder.find_listed(name, path):
                entries.append(ImageEntry(image, name, instances, stated_size=size, file=path, place=place))
    are_numbered = all(name.isdecimal() for name in point_names)
    names = survey.class_names(files[0].parent, first=1, levels=1)
    return AnnotationSet(entries, names, () if are_numbered else point_names)


def _parse_files(files: list[Path], survey: Survey) -> dict[Path, Element]:
    """Parse each file. Of two that list the same images, the one that says more is kept."""
    by_images: dict[tuple[Path, frozenset[str]], tuple[Path, Element]] = {}
    for path in sorted(files, key=lambda each: -each.stat().st_size):
        text = survey.text(path)
        with naming(path):
            root = parse_xml(text)
        images = path.parent, frozenset(image.get("file", "") for image in root.iter("image"))
        if images in by_images:
            survey.note("Files that annotate the same images again were left out", path.name)
        else:
            by_images[images] = path, root
    roots = dict(by_images.values())
    return {path: roots[path] for path in files if path in roots}


def _list_part_names(roots: list[Element]) -> list[str]:
    """List the parts in the order of their numbers, or else of their names, as dlib does."""
    names = sorted({part.get("name", "").strip() for root in roots for part in root.iter("part")})
    if all(name.isdecimal() and len(name) < 10 for name in names):
        names.sort(key=int)
    return names


def _read_instance(box: Element, point_names: list[str], survey: Survey) -> Instance:
    for attribute in box.attrib:
        if attribute not in _SIDES and attribute not in _FLAGS:
            survey.note("Attributes of boxes that Curator does not read were left out", attribute)
    flags = {ours: int(is_yes(box.get(theirs))) for theirs, ours in _FLAGS.items() if theirs in box.attrib}
    return make_instance(
        Box.from_xywh(*read_numbers(box, *_SIDES)),
        text_at(box, "label"),
        keypoints=_read_parts(box, point_names),
        attributes=flags,
    )


def _read_parts(box: Element, point_names: list[str]) -> Keypoints | None:
    parts = {}
    for part in box.findall("part"):
        name = part.get("name", "").strip()
        if name in parts:
            raise CuratorError(f"a box has two parts called “{name}”.")
        parts[name] = read_numbers(part, "x", "y")
    if not parts:
        return None
    return Keypoints.of([parts.get(name, [math.nan, math.nan]) for name in point_names])


READER = SetReader("dlib XML", _recognises, _read)
