"""YOLO: label files, Ultralytics' data.yaml, and Darknet's .data files and lists of images."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from curator.errors import CuratorError
from curator.exchange.entries import MATCHED_BY_NAME, AnnotationSet, ImageEntry
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import Line, is_number, parse_integer, split_lines
from curator.exchange.readers.keypoint_meaning import of_yolo_description
from curator.exchange.readers.reader import FileHead, SetReader, parsing_as
from curator.exchange.readers.yolo_labels import read_objects
from curator.exchange.readers.yolo_lines import LineKind
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import FACE_POINTS, IMAGE_SUFFIX, UNUSED_CLASS, class_name
from curator.geometry.skeleton import Skeleton

_SPLITS = ("train", "val", "valid", "validation", "test")
_SPLIT_KEY = re.compile(
    rf"""(^|[{{,])\s*["']?({"|".join(_SPLITS)})["']?\s*[:=]""", re.MULTILINE | re.IGNORECASE
)
_NAMES_KEY = re.compile(r"""\b(names|nc)["']?\s*[:=]""", re.IGNORECASE)
_SETTING = re.compile(r"^\s*(\w+)\s*=\s*(.*?)\s*$", re.MULTILINE)
_CLASS_ID = re.compile(r"\d+([.,]0*(e\+0+)?)?")
_BEYOND_FRACTIONS = re.compile(r"[+-]?(\d\d|[2-9]$)")
_KIND_OF_TASK = {"segment": LineKind.OUTLINE, "obb": LineKind.ROTATED}
_MAX_DESCRIPTION = 4 << 20

_LabelFiles = dict[Path, Path | None]
"""Images, each with its label file if it has one."""


@dataclass
class _Description:
    """What a data.yaml or a .data file says of a set."""

    names: dict[int, str] = field(default_factory=dict)
    point_shape: tuple[int, int] | None = None
    places: dict[str, list[str]] = field(default_factory=dict)
    """The folders or lists of each split."""
    root: str = ""
    skeletons: tuple[Skeleton, ...] = ()
    line_kind: LineKind | None = None
    """What its `task` says that the lines are."""

    @property
    def is_stated(self) -> bool:
        """Whether it comes from such a file, and not from a bare list of names."""
        return bool(self.places)


def _is_description(head: FileHead) -> bool:
    is_code = head.path.suffix.lower() in (".py", ".md", ".json")
    return not is_code and bool(_SPLIT_KEY.search(head.text) and _NAMES_KEY.search(head.text))


def _is_labels(head: FileHead) -> bool:
    return head.mostly(_is_object)


def _is_object(line: Line) -> bool:
    """Whether a line begins with a class and four fractions. Other tables of numbers are not labels."""
    start = line.words[:5]
    if len(start) < 5 or not all(map(is_number, start)):
        return False
    return bool(_CLASS_ID.fullmatch(start[0])) and not _BEYOND_FRACTIONS.match(start[1])


def _is_list(head: FileHead) -> bool:
    return bool(head.lines) and all(line.names_image and line.count_after_path == 0 for line in head.lines)


def _read_descriptions(files: list[Path], survey: Survey) -> AnnotationSet:
    found = AnnotationSet([])
    finder = ImageFinder(survey)
    seen: set[Path | bytes] = set()
    line_kinds = set()
    for path in files:
        description = _read_description(path, survey)
        entries = [
            _make_entry(image, labels, split)
            for split, images in _images_by_split(path, description, finder, survey).items()
            for image, labels in images.items()
            if image not in seen
        ]
        seen.update(entry.image for entry in entries)
        part = _read_set(entries, description, survey)
        if found.join(part.entries, part.names):
            survey.note(MATCHED_BY_NAME, path.name)
        found.skeletons = found.skeletons or part.skeletons
        found.point_names = found.point_names or part.point_names
        line_kinds.add(part.line_kind)
    found.line_kind = line_kinds.pop() if len(line_kinds) == 1 else survey.yolo_lines
    _note_unused_label_files(found.entries, survey)
    return found


def _images_by_split(
    path: Path, description: _Description, finder: ImageFinder, survey: Survey
) -> dict[str, _LabelFiles]:
    """List each split's images. One that two splits list is in both, unless the splits are the same."""
    splits: dict[str, _LabelFiles] = {}
    for split, places in description.places.items():
        images: _LabelFiles = {}
        for place in places:
            images |= _images_at(place, path, description, finder, survey)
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
    entries = [_make_entry(image, labels.get(image) or _find_label_file(image, survey)) for image in images]
    return _read_set(entries, description, survey)


def _read_lists(files: list[Path], survey: Survey) -> AnnotationSet:
    finder = ImageFinder(survey)
    description = _description_near(files[0].parent, survey)
    entries = [
        _make_entry(image, labels, path.stem)
        for path in files
        for image, labels in _listed_images(path, finder, survey).items()
    ]
    return _read_set(entries, description, survey)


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
            _KIND_OF_TASK.get(str(data.get("task"))),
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
) -> _LabelFiles:
    names = [f"{description.root}/{place}", place] if description.root else [place]
    found = next(filter(None, (_find_path(name, path.parent, survey) for name in names if name)), None)
    if found is None:
        survey.note("Folders and lists that were not found were left out", place or None)
        return {}
    is_folder = found.is_dir() or found.name in survey.listing(found.parent).folders
    if not is_folder:
        return _listed_images(found, finder, survey)
    if not any(found.is_relative_to(folder) for folder in survey.folders):  # Those were looked through.
        survey.note_unread_images(survey.walk(found))
    return {image: _find_label_file(image, survey) for image in survey.images(found)}


def _listed_images(path: Path, finder: ImageFinder, survey: Survey) -> _LabelFiles:
    """Read a list of images. If they have moved, their label files may still be where it says."""
    images = {}
    for line in split_lines(survey.text(path)):
        if image := finder.find_listed(line.path, path):
            images[image] = _find_label_file(image, survey) or _find_listed_label_file(
                line.path, path, survey
            )
    return images


def _find_listed_label_file(listed_image: str, path: Path, survey: Survey) -> Path | None:
    found = _find_path(f"{IMAGE_SUFFIX.sub('', listed_image)}.txt", path.parent, survey)
    return found if found and _is_labels(FileHead(found, survey.locate(found))) else None


def _find_label_file(image: Path, survey: Survey) -> Path | None:
    name = f"{image.stem}.txt"
    mirrors = (
        survey.child(above.parent, "labels", *image.parent.relative_to(above).parts, name)
        for above in image.parents
        if above.name.lower() in ("images", "jpegimages")
    )
    return next(filter(None, mirrors), None) or survey.child(image.parent, name)


def _make_entry(image: Path, labels: Path | None, split: str | None = None) -> ImageEntry:
    return ImageEntry(image, image.name, in_fractions=True, upright=True, split=split, file=labels)


def _read_set(entries: list[ImageEntry], description: _Description, survey: Survey) -> AnnotationSet:
    """Read the label files of these entries."""
    kind = read_objects(
        entries,
        description.names,
        description.point_shape,
        description.is_stated,
        survey,
        description.line_kind,
    )
    return AnnotationSet(
        entries,
        description.names,
        point_names=FACE_POINTS if kind is LineKind.FACE else (),
        skeletons=description.skeletons,
        line_kind=kind and kind.value,
    )


def _note_unused_label_files(entries: list[ImageEntry], survey: Survey) -> None:
    """Name the label files that lie with the set's own, but have no image."""
    used = {entry.file for entry in entries if entry.file}
    stems = {entry.image.stem for entry in entries if isinstance(entry.image, Path)}
    finder = ImageFinder(survey)
    for folder in sorted({path.parent for path in used}):
        for path in survey.walk(folder, depth=0):
            is_unused = (
                path.suffix.lower() == ".txt" and path.stem not in stems and path not in survey.digests
            )
            if is_unused and _is_labels(FileHead(path, survey.locate(path))):
                finder.find_paired(path)


DESCRIPTIONS = SetReader("YOLO", _is_description, _read_descriptions)
LABELS = SetReader("YOLO", _is_labels, _read_labels)
LISTS = SetReader("YOLO", _is_list, _read_lists)
