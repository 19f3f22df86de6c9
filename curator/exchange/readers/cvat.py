"""CVAT's XML, for images and for video: boxes, polygons, masks, skeletons, points and tags."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element

from curator.errors import CuratorError, naming
from curator.exchange.entries import AnnotationSet, ImageEntry, flagged_keypoints, make_instance
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import parse_integer, parse_number
from curator.exchange.readers.reader import FileHead, SetReader
from curator.exchange.readers.xml_files import is_yes, parse_xml, read_numbers, stated_size, tags_in
from curator.exchange.run_lengths import mask_of_runs, read_runs
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import class_name
from curator.geometry import (
    HIDDEN,
    UNLABELLED,
    VISIBLE,
    Box,
    Instance,
    Keypoints,
    Mask,
    Polygon,
    RotatedBox,
    Shape,
)
from curator.layouts.stated_skeletons import for_classes, stated_skeleton

_Point = tuple[float, float]


@dataclass
class _Labels:
    """The classes of a set, numbered from 1 in the order in which they are met."""

    ids: dict[str, int] = field(default_factory=dict)
    points: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The names of each skeleton's points."""

    def id_of(self, name: str) -> int:
        return self.ids.setdefault(name, len(self.ids) + 1)

    def add_point(self, skeleton: str, point: str) -> None:
        if point not in self.points[skeleton]:
            self.points[skeleton].append(point)

    def add_file(self, root: Element, images: list[Element]) -> None:
        """Take the labels that a file declares, and the points that its skeletons use."""
        for label in root.findall("meta/*/labels/label"):
            name = class_name(label.findtext("name")) or "object"
            if parent := class_name(label.findtext("parent")):
                self.add_point(parent, name)
            else:
                self.id_of(name)
        for skeleton in (each for image in images for each in image.findall("skeleton")):
            for point in skeleton.findall("points"):
                self.add_point(_label_of(skeleton), _label_of(point))


def _recognises(head: FileHead) -> bool:
    tags = tags_in(head)
    return tags[:1] == ["annotations"] and not {"meta", "image", "track"}.isdisjoint(tags[1:3])


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    finder = ImageFinder(survey)
    labels = _Labels()
    entries = []
    tags = []
    for path in files:
        text = survey.text(path)
        with naming(path):
            root = parse_xml(text)
            images = root.findall("image") + _frames_of_tracks(root)
        labels.add_file(root, images)
        for element in survey.progress.over(images):
            with naming(f"{path}, “{element.get('name', '')}”"):
                entry = _read_entry(element, path, labels, finder, survey)
            if entry:
                entries.append(entry)
                tags.append([_label_of(tag) for tag in element.findall("tag")])
    _apply_tags(entries, tags, labels, survey)
    skeletons = {labels.id_of(name): stated_skeleton(points) for name, points in labels.points.items()}
    names = {id_: name for name, id_ in labels.ids.items()}
    return AnnotationSet(entries, names, skeletons=for_classes(skeletons, len(names)))


def _frames_of_tracks(root: Element) -> list[Element]:
    """Regroup a video's shapes as the images on which they show, named as CVAT names its frames."""
    frames: dict[tuple[str, int], Element] = {}
    for track in root.findall("track"):
        subset = track.get("subset", "")
        for shape in track:
            number = parse_integer(shape.get("frame", ""))
            frame = Element("image", name=f"frame_{number:06}", subset=subset)
            frame = frames.setdefault((subset, number), frame)
            if not is_yes(shape.get("outside")):
                shape.set("label", track.get("label", ""))
                shape.set("track", track.get("id", "0"))
                frame.append(shape)
    return [frames[key] for key in sorted(frames)]


def _read_entry(
    element: Element, path: Path, labels: _Labels, finder: ImageFinder, survey: Survey
) -> ImageEntry | None:
    name = element.get("name", "")
    subset = element.get("subset") or None
    image = finder.find_listed(f"{subset}/{name}" if subset else name, path)
    if image is None:
        return None
    shapes = (_read_instance(shape, labels, path, survey) for shape in element if shape.tag != "tag")
    instances = [instance for instance in shapes if instance is not None]
    size = stated_size(element)
    return ImageEntry(image, name, instances, upright=True, stated_size=size, split=subset, file=path)


def _apply_tags(entries: list[ImageEntry], tags: list[list[str]], labels: _Labels, survey: Survey) -> None:
    """In a set without objects, make an image's only tag its label."""
    has_objects = any(entry.instances for entry in entries)
    for entry, names in zip(entries, tags, strict=True):
        if len(names) == 1 and not has_objects:
            entry.label = labels.id_of(names[0])
            entry.label_name = names[0]
        elif names:
            survey.note("Tags of whole images were left out", entry.name)


def _label_of(shape: Element) -> str:
    return class_name(shape.get("label")) or "object"


def _read_instance(shape: Element, labels: _Labels, path: Path, survey: Survey) -> Instance | None:
    name = _label_of(shape)
    box = None
    keypoints = None
    region: Shape | None = None
    if shape.tag == "box" and parse_number(shape.get("rotation") or 0):
        region = _read_rotated_box(shape)
    elif shape.tag == "box":
        box = Box(*read_numbers(shape, "xtl", "ytl", "xbr", "ybr"))
    elif shape.tag == "polygon":
        region = Polygon.of(_read_points(shape))
    elif shape.tag == "mask":
        region = _read_mask(shape)
    elif shape.tag == "points":
        keypoints = Keypoints.of(_read_points(shape))
    elif shape.tag == "skeleton":
        keypoints = _read_skeleton(shape, labels.points.get(name, []))
    else:
        survey.note(f"Shapes of the type “{shape.tag}” were left out", path.name)
        return None
    for attribute in shape.iter("attribute"):
        survey.note("Attributes of objects were left out", attribute.get("name", ""))
    if shape.get("group_id"):
        survey.note("Shapes in a group were kept as separate objects", path.name)
    attributes = {"occluded": int(is_yes(shape.get("occluded")))}
    if "track" in shape.attrib:
        attributes["track"] = parse_integer(shape.get("track"))
    return make_instance(box, name, labels.id_of(name), keypoints, attributes, region)


def _read_rotated_box(shape: Element) -> RotatedBox:
    """Read a box whose corners are those before it was turned about its centre."""
    left, top, right, bottom = read_numbers(shape, "xtl", "ytl", "xbr", "ybr")
    centre = (left + right) / 2, (top + bottom) / 2
    return RotatedBox.from_centre(centre, right - left, bottom - top, parse_number(shape.get("rotation")))


def _read_mask(shape: Element) -> Mask:
    """Read a mask whose runs go along the rows of its patch."""
    left, top, width, height = map(int, read_numbers(shape, "left", "top", "width", "height"))
    runs = read_runs([parse_integer(word.strip()) for word in shape.get("rle", "").split(",")])
    if min(width, height) <= 0:
        raise CuratorError("a mask's width and height must be more than 0.")
    transposed = mask_of_runs(runs, (height, width))
    return Mask(transposed.inside.T, left + transposed.top, top + transposed.left)


def _read_points(shape: Element) -> list[_Point]:
    pairs = [pair.split(",") for pair in shape.get("points", "").strip("; ").split(";")]
    if any(len(pair) != 2 for pair in pairs):
        raise CuratorError(f"the points of a “{shape.tag}” are not of the form “x,y;x,y”.")
    return [(parse_number(x), parse_number(y)) for x, y in pairs]


def _read_skeleton(shape: Element, point_names: list[str]) -> Keypoints | None:
    flagged: dict[str, tuple[float, float, int]] = {}
    for point in shape.findall("points"):
        if not is_yes(point.get("outside")):
            x, y = _read_points(point)[0]
            flagged[_label_of(point)] = x, y, HIDDEN if is_yes(point.get("occluded")) else VISIBLE
    missing = (0.0, 0.0, UNLABELLED)
    return flagged_keypoints([value for name in point_names for value in flagged.get(name, missing)])


READER = SetReader("CVAT XML", _recognises, _read)
