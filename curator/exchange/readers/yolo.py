"""YOLO: label files, Ultralytics' data.yaml, and Darknet's .data files and lists of images."""

import itertools
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from curator.errors import CuratorError
from curator.exchange.entries import (
    MATCHED_BY_NAME,
    AnnotationSet,
    ImageEntry,
    class_name,
    flagged_keypoints,
    make_instance,
)
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import Line, parse_integer, split_lines
from curator.exchange.readers.keypoint_meaning import of_yolo_description
from curator.exchange.readers.reader import FileHead, SetReader, parsing_as
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import UNUSED_CLASS
from curator.geometry import HIDDEN, UNLABELLED, VISIBLE, Box, Instance, Keypoints
from curator.geometry.skeleton import Skeleton

_SPLITS = ("train", "val", "valid", "validation", "test")
_SPLIT_KEY = re.compile(
    rf"""(^|[{{,])\s*["']?({"|".join(_SPLITS)})["']?\s*[:=]""", re.MULTILINE | re.IGNORECASE
)
_NAMES_KEY = re.compile(r"""\b(names|nc)["']?\s*[:=]""", re.IGNORECASE)
_SETTING = re.compile(r"^\s*(\w+)\s*=\s*(.*?)\s*$", re.MULTILINE)
_MAX_DESCRIPTION = 4 << 20


@dataclass
class _Description:
    """What a data.yaml or a .data file says of a set."""

    names: dict[int, str] = field(default_factory=dict)
    point_shape: tuple[int, int] | None = None
    places: dict[str, list[str]] = field(default_factory=dict)
    """The folders or lists of each split."""
    root: str = ""
    skeletons: tuple[Skeleton, ...] = ()


def _is_description(head: FileHead) -> bool:
    is_code = head.path.suffix.lower() in (".py", ".md", ".json")
    return not is_code and bool(_SPLIT_KEY.search(head.text) and _NAMES_KEY.search(head.text))


def _is_labels(head: FileHead) -> bool:
    return head.mostly(lambda line: len(line.words) >= 5 and line.is_numeric and _is_object(line))


def _is_object(line: Line) -> bool:
    """Whether a line begins with a class and a fraction. Other tables of numbers are not labels."""
    is_class = re.fullmatch(r"\d+([.,]0*(e\+0+)?)?", line.words[0])
    is_too_large = re.match(r"[+-]?(\d\d|[2-9]$)", line.words[1])
    return bool(is_class and not is_too_large)


def _is_list(head: FileHead) -> bool:
    return bool(head.lines) and all(line.names_image and line.count_after_path == 0 for line in head.lines)


def _read_descriptions(files: list[Path], survey: Survey) -> AnnotationSet:
    found = AnnotationSet([])
    finder = ImageFinder(survey)
    seen: set[Path | bytes] = set()
    for path in files:
        description = _read_description(path, survey)
        entries = []
        for split, images in _images_by_split(path, description, finder, survey).items():
            for image in images:
                if image not in seen:
                    entries.append(_read_entry(image, _find_label_file(image, survey), description, survey))
                    entries[-1].split = split
        seen.update(entry.image for entry in entries)
        if found.join(entries, description.names):
            survey.note(MATCHED_BY_NAME, path.name)
        found.skeletons = found.skeletons or description.skeletons
    return found


def _images_by_split(
    path: Path, description: _Description, finder: ImageFinder, survey: Survey
) -> dict[str, list[Path]]:
    """List each split's images. One that two splits list is in both, unless the splits are the same."""
    splits: dict[str, list[Path]] = {}
    for split, places in description.places.items():
        listed = (_images_at(place, path, description, finder, survey) for place in places)
        images = list(dict.fromkeys(itertools.chain.from_iterable(listed)))
        if images not in splits.values():
            splits[split] = images
    return splits


def _read_labels(files: list[Path], survey: Survey) -> AnnotationSet:
    """Read label files and find their images.

    In a folder, images without a label file are backgrounds, and belong to the set.
    """
    finder = ImageFinder(survey)
    description = _description_near(files[0].parent, survey)
    labels = {}
    for path in survey.progress.over(files):
        if image := finder.find_paired(path):
            labels[image] = path
    places = {image.parent for image in labels} if survey.folders else set()
    images = sorted({*labels, *(image for place in places for image in survey.images(place, depth=0))})
    entries = [
        _read_entry(image, labels.get(image) or _find_label_file(image, survey), description, survey)
        for image in survey.progress.over(images)
    ]
    return AnnotationSet(entries, description.names, skeletons=description.skeletons)


def _read_lists(files: list[Path], survey: Survey) -> AnnotationSet:
    finder = ImageFinder(survey)
    description = _description_near(files[0].parent, survey)
    entries = []
    for path in files:
        for image in _listed_images(path, finder, survey):
            entries.append(_read_entry(image, _find_label_file(image, survey), description, survey))
            entries[-1].split = path.stem
    return AnnotationSet(entries, description.names, skeletons=description.skeletons)


def _read_description(path: Path, survey: Survey) -> _Description:
    text = survey.text(path)
    is_darknet = path.suffix.lower() not in (".yaml", ".yml") and _SETTING.search(text)
    parsed = dict(_SETTING.findall(text)) if is_darknet else _load_yaml(text, path)
    with parsing_as(path, "YOLO"):
        data = {str(key).lower(): value for key, value in parsed.items()}
        names = data.get("names") or {}
        if isinstance(names, str):
            file = _find_path(names, path.parent, survey)
            names = survey.class_names(file.parent if file else path.parent, first=0, levels=1, named=file)
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        named = {parse_integer(_as_text(id_)): class_name(_as_text(name)) or "" for id_, name in pairs}
        count, values = (parse_integer(_as_text(each)) for each in data.get("kpt_shape") or (0, 0))
        listed = {
            key: each for key, each in data.items() if each and (key in _SPLITS or each == f"images/{key}")
        }
        class_names = {id_: name for id_, name in named.items() if name != UNUSED_CLASS.format(id_)}
        return _Description(
            class_names,
            (count, values) if count else None,
            {
                split: [*map(_as_text, each if isinstance(each, list) else [each])]
                for split, each in listed.items()
            },
            _as_text(data.get("path") or ""),
            of_yolo_description(data, count, len(class_names), survey),
        )


def _load_yaml(text: str, path: Path) -> Any:
    """Parse YAML into text, lists and tables only, so that a class called `no` or `007` keeps its name."""
    import yaml

    if len(text) > _MAX_DESCRIPTION:
        raise CuratorError(
            f"{path} is larger than the limit of {_MAX_DESCRIPTION >> 20} MiB for such a file."
        )
    try:
        return yaml.load(text.expandtabs(2).replace("\xa0", " "), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise CuratorError(f"{path} is not valid YAML: {' '.join(str(error).split())}.") from error


def _as_text(value: object) -> str:
    if not isinstance(value, str | int):
        raise TypeError("a list or table stands where a word belongs")
    return "" if value in ("null", "~") else str(value)


def _description_near(folder: Path, survey: Survey) -> _Description:
    for above in [folder, *folder.parents][:3]:
        for name in survey.listing(above).files:
            path = above / name if name.lower().endswith((".yaml", ".yml", ".data")) else None
            if path and _is_description(FileHead(path, survey.locate(path))):
                return _read_description(path, survey)
    return _Description(survey.class_names(folder, first=0, levels=3))


def _find_path(name: str, folder: Path, survey: Survey) -> Path | None:
    """Find a file or folder that a description names.

    Paths here are often relative to where training ran, so ever shorter ends of them are tried.
    """
    parts = re.split(r"[/\\]+", name)
    if Path(name).is_absolute() and not re.match(r"[/\\]{2}", name):
        tried = [survey.child(Path(Path(name).anchor), *Path(name).parts[1:])]
    else:
        tried = []
    ends = [parts[skip:] for skip in range(len(parts))]
    tried += [survey.child(folder, *end) for end in ends if ".." not in end]
    tried += [survey.child(top, *end) for end in ends[:-1] or ends for top in (folder, folder.parent)]
    return next(filter(None, tried), None)


def _images_at(
    place: str, path: Path, description: _Description, finder: ImageFinder, survey: Survey
) -> list[Path]:
    names = [f"{description.root}/{place}", place] if description.root else [place]
    found = next(filter(None, (_find_path(name, path.parent, survey) for name in names if name)), None)
    if found is None:
        survey.note("Folders and lists that were not found were left out", place or None)
        return []
    is_folder = found.is_dir() or found.name in survey.listing(found.parent).folders
    return survey.images(found) if is_folder else _listed_images(found, finder, survey)


def _listed_images(path: Path, finder: ImageFinder, survey: Survey) -> list[Path]:
    images = (finder.find_listed(line.path, path) for line in split_lines(survey.text(path)))
    return [image for image in images if image]


def _find_label_file(image: Path, survey: Survey) -> Path | None:
    name = f"{image.stem}.txt"
    mirrors = (
        survey.child(above.parent, "labels", *image.parent.relative_to(above).parts, name)
        for above in image.parents
        if above.name.lower() in ("images", "jpegimages")
    )
    return next(filter(None, mirrors), None) or survey.child(image.parent, name)


def _read_entry(image: Path, labels: Path | None, description: _Description, survey: Survey) -> ImageEntry:
    entry = ImageEntry(image, image.name, in_fractions=True, upright=True, file=labels)
    if labels is None:
        survey.note("Images without a label file were kept without objects", image.name)
        return entry
    for line in split_lines(survey.text(labels)):
        with line.naming(labels):
            instance = _read_instance(line, description, labels, survey)
        if description.names and instance.class_id not in description.names:
            survey.note(
                "Objects of class ids that are not listed were kept without a name", instance.class_id
            )
        entry.add(instance, line.number)
    return entry


def _read_instance(line: Line, description: _Description, path: Path, survey: Survey) -> Instance:
    """Read a class and a box, perhaps with a score or a pose after it; or a class and an outline."""
    id_ = parse_integer(line.words[0])
    values = line.numbers(1)
    if len(values) < 4:
        raise CuratorError(f"a class and at least 4 numbers are needed, but there are {len(values)}.")
    x, y, width, height = values[:4]
    if min(width, height) > 2:
        raise CuratorError(
            f"YOLO's sizes are fractions of the image, but these are {width:g} and {height:g}."
        )
    box = Box.from_xywh(x - width / 2, y - height / 2, width, height)
    rest = values[4:]
    keypoints = None
    attributes = {}
    if description.point_shape and rest:
        keypoints = _read_pose(rest, description.point_shape)
    elif len(rest) == 1:
        attributes["score"] = rest[0]
    elif rest and len(rest) % 3 == 0 and set(rest[2::3]) <= {UNLABELLED, HIDDEN, VISIBLE}:
        keypoints = flagged_keypoints(rest)
    elif len(rest) % 2:
        raise CuratorError(f"{len(values)} numbers are no box, pose or outline. For a pose, give kpt_shape.")
    elif rest:
        box = Box.around(values)
        survey.note("Outlines became the boxes around them", path.name)
    return make_instance(box, description.names.get(id_), id_, keypoints, attributes)


def _read_pose(values: list[float], point_shape: tuple[int, int]) -> Keypoints | None:
    count, values_a_point = point_shape
    if len(values) != count * values_a_point or values_a_point not in (2, 3):
        raise CuratorError(
            f"{len(values)} numbers follow the box, which does not fit kpt_shape {list(point_shape)}."
        )
    return flagged_keypoints(values) if values_a_point == 3 else Keypoints.of(values)


DESCRIPTIONS = SetReader("YOLO", _is_description, _read_descriptions)
LABELS = SetReader("YOLO", _is_labels, _read_labels)
LISTS = SetReader("YOLO", _is_list, _read_lists)
