"""Pascal VOC: XML files, or a list of them in ImageSets."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element

from curator.errors import naming
from curator.exchange.entries import AnnotationSet, ImageEntry, flagged_keypoints, make_instance
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import has_decimal_commas, parse_number, split_lines
from curator.exchange.readers.keypoint_meaning import of_voc_keypoints
from curator.exchange.readers.reader import FileHead, SetReader
from curator.exchange.readers.voc_masks import add_masks
from curator.exchange.readers.xml_files import is_yes, parse_xml, text_at
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import VOC_FLAGS
from curator.geometry import HIDDEN, UNLABELLED, VISIBLE, Box, Instance
from curator.geometry.skeleton import Skeleton
from curator.layouts.stated_skeletons import for_classes

_ROOT = re.compile(r"<(\w+:)?annotation[\s>]", re.IGNORECASE)


def _recognises(head: FileHead) -> bool:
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
        for line in split_lines(survey.text(path))
    }
    found = AnnotationSet([])
    finder = ImageFinder(survey)
    skeletons: dict[str | None, Skeleton | None] = {}
    for path in survey.progress.over(documents):
        text = survey.text(path)
        with naming(path):
            root = parse_xml(text)
            commas = has_decimal_commas(map(str.strip, root.itertext()))
            if image := finder.find_paired(path, text_at(root, "filename")):
                width = text_at(root, "size/width")
                height = text_at(root, "size/height")
                size = (parse_number(width), parse_number(height)) if width and height else None
                entry = ImageEntry(
                    image, image.name, stated_size=size, split=splits.get(path.stem), file=path
                )
                for place, element in enumerate(root.findall("object")):
                    instance = _read_instance(element, commas, path, survey)
                    if instance is not None:
                        entry.add(instance, place)
                        points = element.find("keypoints")
                        if points is not None and instance.name not in skeletons:
                            skeletons[instance.name] = of_voc_keypoints(points, survey)
                found.entries.append(entry)
    found.names = survey.class_names(documents[0].parent, first=1) if documents else {}
    add_masks(found, survey)
    found.skeletons = _by_class_id(skeletons, found.names)
    return found


def _by_class_id(by_name: dict[str | None, Skeleton | None], names: dict[int, str]) -> tuple[Skeleton, ...]:
    """Give each class of the label map its skeleton. Without a label map, all must have the same."""
    stated = set(filter(None, by_name.values()))
    by_id = {id_: skeleton for id_, name in names.items() if (skeleton := by_name.get(name))}
    if by_id:
        return for_classes(by_id, len(names))
    return tuple(stated) if len(stated) == 1 else ()


def _listed(lists: list[Path], survey: Survey) -> list[Path]:
    documents: dict[Path, None] = {}
    for path in lists:
        for line in split_lines(survey.text(path)):
            if found := survey.child(path.parents[2], "Annotations", f"{line.words[0]}.xml"):
                documents[found] = None
            else:
                survey.note("Names without an XML file in Annotations were left out", line.words[0])
    return list(documents)


def _read_instance(element: Element, commas: bool, path: Path, survey: Survey) -> Instance | None:
    for tag in ("part", "polygon", "robndbox"):
        if element.find(tag) is not None:
            survey.note(f"“{tag}” elements were left out", path.name)
    if element.find("bndbox") is None:
        survey.note("Objects without a “bndbox” were left out", path.name)
        return None
    box = []
    for side in ("xmin", "ymin", "xmax", "ymax"):
        with naming(f"“{side}” of “{text_at(element, 'name')}”"):
            box.append(parse_number(text_at(element, f"bndbox/{side}"), commas))
    attributes: dict[str, int | float | str] = {"view": text_at(element, "pose") or "Unspecified"}
    for flag in VOC_FLAGS:
        attributes[flag] = int(is_yes(text_at(element, flag)))
    values = [value for each in element.findall("keypoints/keypoint") for value in _read_point(each, commas)]
    return make_instance(
        Box(*box), text_at(element, "name"), keypoints=flagged_keypoints(values), attributes=attributes
    )


def _read_point(element: Element, commas: bool) -> tuple[float, float, int]:
    """A landmark's x, y and visibility."""
    if element.get("x") is None:
        return 0.0, 0.0, UNLABELLED
    visibility = HIDDEN if element.get("visible") == "0" else VISIBLE
    return parse_number(element.get("x"), commas), parse_number(element.get("y"), commas), visibility


READER = SetReader("Pascal VOC", _recognises, _read, rounds_boxes=True)
