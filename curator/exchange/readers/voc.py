"""Pascal VOC: XML files, or a list of them in ImageSets."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from curator.errors import CuratorError, naming
from curator.exchange.entries import NO_POINT, AnnotationSet, Entry, Point, Shape
from curator.exchange.finder import Finder
from curator.exchange.lines import has_decimal_commas, lines_of, number
from curator.exchange.readers.reader import Head, Reader
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import VOC_FLAGS

_ROOT = re.compile(r"<(\w+:)?annotation[\s>]", re.IGNORECASE)
_DECLARATION = re.compile(r"^\s*<\?xml.*?\?>", re.DOTALL)


def _recognises(head: Head) -> bool:
    return _is_list(head.path) or (head.text.lstrip().startswith("<") and bool(_ROOT.search(head.text)))


def _is_list(path: Path) -> bool:
    return path.suffix.lower() == ".txt" and path.parent.parent.name.lower() == "imagesets"


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    lists = [path for path in files if _is_list(path)]
    documents = [path for path in files if not _is_list(path)] or _listed(lists, survey)
    splits = {
        line.words[0]: path.stem
        for path in lists
        if path.stem in ("train", "val", "test") and path.parent.name == "Main"
        for line in lines_of(survey.text(path))
    }
    found = AnnotationSet([])
    finder = Finder(survey)
    for path in survey.progress.over(documents):
        text = survey.text(path)
        with naming(path):
            root = _parse(text)
            commas = has_decimal_commas(map(str.strip, root.itertext()))
            if image := finder.twin(path, _text(root, "filename")):
                shapes = (_shape(each, commas, path, survey) for each in root.findall("object"))
                width = _text(root, "size/width")
                height = _text(root, "size/height")
                size = (number(width), number(height)) if width and height else None
                split = splits.get(path.stem)
                found.entries.append(
                    Entry(image, image.name, [*filter(None, shapes)], stated_size=size, split=split)
                )
    found.names = survey.class_names(documents[0].parent, first=1) if documents else {}
    return found


def _listed(lists: list[Path], survey: Survey) -> list[Path]:
    documents: dict[Path, None] = {}
    for path in lists:
        for line in lines_of(survey.text(path)):
            if found := survey.child(path.parents[2], "Annotations", f"{line.words[0]}.xml"):
                documents[found] = None
            else:
                survey.note("Names without an XML file in Annotations were left out", line.words[0])
    return list(documents)


def _parse(text: str) -> Element:
    """The text is decoded already, so the encoding that it declares no longer applies."""
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root = ElementTree.fromstring(_DECLARATION.sub("", text))
    except ParseError as error:
        raise CuratorError(f"this is not valid XML: {error}.") from error
    except DefusedXmlException as error:
        raise CuratorError("the XML declares entities, which Curator does not expand.") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    return root


def _text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def _shape(element: Element, commas: bool, path: Path, survey: Survey) -> Shape | None:
    for tag in ("part", "polygon", "robndbox"):
        if element.find(tag) is not None:
            survey.note(f"“{tag}” elements were left out", path.name)
    if element.find("bndbox") is None:
        survey.note("Objects without a “bndbox” were left out", path.name)
        return None
    box = []
    for side in ("xmin", "ymin", "xmax", "ymax"):
        with naming(f"“{side}” of “{_text(element, 'name')}”"):
            box.append(number(_text(element, f"bndbox/{side}"), commas))
    attributes: dict[str, int | float | str] = {"view": _text(element, "pose") or "Unspecified"}
    for flag in VOC_FLAGS:
        attributes[flag] = int(_text(element, flag).lower() in ("1", "1.0", "true", "yes"))
    points = [_point(each, commas) for each in element.findall("keypoints/keypoint")]
    return Shape(box, _text(element, "name") or None, points=points, attributes=attributes)


def _point(element: Element, commas: bool) -> Point:
    if element.get("x") is None:
        return NO_POINT
    return (
        number(element.get("x"), commas),
        number(element.get("y"), commas),
        1 + (element.get("visible") != "0"),
    )


READER = Reader("Pascal VOC", _recognises, _read)
