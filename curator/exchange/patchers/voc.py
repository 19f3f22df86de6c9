"""Saving into Pascal VOC's XML files, and its lists in ImageSets."""

from collections import defaultdict
from collections.abc import Sequence
from html import escape
from pathlib import Path

from curator.errors import CannotHold
from curator.exchange.changes import EntryChange, ObjectChange, SetChange
from curator.exchange.lines import split_lines
from curator.exchange.patchers.mask_files import save_class_mask, save_object_mask
from curator.exchange.patchers.patched_files import PatchedFiles
from curator.exchange.patchers.patcher import Patcher, Starter, class_text, image_file
from curator.exchange.patchers.split_places import SplitPlaces
from curator.exchange.patchers.xml_text import Element, NewElement
from curator.exchange.source import SetSource
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import VOC_FLAGS
from curator.geometry import UNLABELLED, VISIBLE, Box, Instance, Keypoints, Mask
from curator.layouts.skeletons import skeleton_of
from curator.text_patches.numbers import PIXEL_DECIMALS, NumberStyle
from curator.text_patches.text_patch import TextPatch

_SIDES = ("xmin", "ymin", "xmax", "ymax")
_TAGS = {"view": "pose", **{flag: flag for flag in VOC_FLAGS}}
"""The element that holds each attribute."""
_USUAL_TAGS = ("pose", "truncated", "difficult")
_UNSPECIFIED = "Unspecified"
_SPLITS = ("train", "val", "test")
_BOTH = "trainval"
_BLANK = """<annotation>
\t<folder>{folder}</folder>
\t<filename>{name}</filename>
\t<size>
\t\t<width>{width}</width>
\t\t<height>{height}</height>
\t\t<depth>{depth}</depth>
\t</size>
\t<segmented>0</segmented>
</annotation>
"""


def _edit_objects(patch: TextPatch, change: EntryChange) -> None:
    root = Element.of(patch)
    objects = root.find_all("object")
    boxes = [box for each in objects for box in each.find_all("bndbox")]
    numbers = [side.text for box in boxes for side in box.children]
    style = NumberStyle.like(numbers, PIXEL_DECIMALS, keeps_whole=True)
    for each in change.edited:
        _edit_object(objects[each.place], each, style)
    for place in change.deleted:
        objects[place].remove()
    if change.added and not root.children:
        raise CannotHold(f"{patch.path} has no element beside which an object could go.")
    like = objects[-1] if objects else None
    for instance in change.added:
        (like or root.children[-1]).add_after(_new_object(instance, like, style), root, like)


def _edit_object(element: Element, change: ObjectChange, style: NumberStyle) -> None:
    old = change.old
    new = change.new
    texts = {_TAGS[word]: str(value) for word, value in change.attributes.items()}
    if change.changes_class and class_text(new) != old.name:
        texts["name"] = class_text(new)
    for tag, text in texts.items():
        if child := element.find(tag):
            child.set_text(text)
        else:
            element.children[0].add_after(NewElement(tag, text), element)
    assert old.box is not None and new.box is not None
    for tag, before, after in zip(_SIDES, old.box, new.box, strict=True):
        if style.differs(before, after):
            element.find_all("bndbox")[0].find_all(tag)[0].set_text(style.spell(after))
    if new.keypoints is not None and new.keypoints is not old.keypoints:
        _edit_keypoints(element, old.keypoints, new.keypoints, style.mark)


def _edit_keypoints(element: Element, old: Keypoints | None, new: Keypoints, mark: str) -> None:
    style = NumberStyle(PIXEL_DECIMALS, mark=mark)
    if old is None:
        element.children[-1].add_after(_new_keypoints(new, None, style), element)
        return
    points = [point for parent in element.find_all("keypoints") for point in parent.find_all("keypoint")]
    for at, point in enumerate(points):
        before = _point_attributes(old, at, style)
        after = _point_attributes(new, at, style)
        point.set_attributes(
            {name: after.get(name) for name in before | after if after.get(name) != before.get(name)}
        )


def _point_attributes(keypoints: Keypoints, at: int, style: NumberStyle) -> dict[str, str]:
    state = keypoints.visibility[at]
    if state == UNLABELLED:
        return {}
    x, y = keypoints.points[at].tolist()
    return {"x": style.spell(x), "y": style.spell(y), "visible": str(int(state == VISIBLE))}


def _new_keypoints(keypoints: Keypoints, like: Element | None, style: NumberStyle) -> NewElement:
    parent = like.find("keypoints") if like else None
    names = [point.attribute("name") for point in parent.children] if parent else []
    if len(names) != len(keypoints):
        names = list(skeleton_of(None, len(keypoints)).points)
    points = [
        NewElement("keypoint", attributes={"name": name, **_point_attributes(keypoints, at, style)})
        for at, name in enumerate(names)
    ]
    return NewElement("keypoints", points)


def _new_object(instance: Instance, like: Element | None, style: NumberStyle) -> NewElement:
    """Describe an object, with the attributes that its neighbour has and those that say something."""
    assert instance.box is not None
    tags = [child.tag for child in like.children] if like else _USUAL_TAGS
    parts = [NewElement("name", class_text(instance))]
    for word, tag in _TAGS.items():
        blank = _UNSPECIFIED if word == "view" else 0
        value = instance.attributes.get(word) or blank
        if tag in tags or value != blank:
            parts.append(NewElement(tag, str(value)))
    sides = [NewElement(tag, style.spell(value)) for tag, value in zip(_SIDES, instance.box, strict=True)]
    parts.append(NewElement("bndbox", sides))
    if instance.keypoints and instance.keypoints.bounds():
        parts.append(_new_keypoints(instance.keypoints, like, NumberStyle(PIXEL_DECIMALS, mark=style.mark)))
    return NewElement("object", parts)


# The lists in ImageSets


def edit_lists(root: Path, changes: Sequence[EntryChange], files: PatchedFiles) -> None:
    """Take dropped images off every list, and move others between the lists of their splits.

    Lists come in families, such as `train` and `val`, or `cat_train` and `cat_val`.
    """
    survey = Survey()
    folder = survey.child(root, "ImageSets") or root / "ImageSets"
    families: dict[tuple[Path, str], dict[str, TextPatch]] = defaultdict(dict)
    for path in survey.walk(folder, depth=1) if folder.is_dir() else ():
        if path.suffix.lower() == ".txt":
            family, _, split = path.stem.rpartition("_")
            families[path.parent, family][split] = files.open(path)
    main = families[folder / "Main", ""]
    line_end = next((patch.line_end for patch in main.values()), "\n")
    for split in {change.split for change in changes if change.split} - main.keys():
        if split not in _SPLITS:
            raise CannotHold(f"Pascal VOC has the splits {', '.join(_SPLITS)}, and no “{split}”.")
        main[split] = files.open_or_start(folder / "Main" / f"{split}.txt", line_end)
    for lists in families.values():
        _edit_family(lists, changes, lists is main)


def _edit_family(lists: dict[str, TextPatch], changes: Sequence[EntryChange], is_main: bool) -> None:
    places: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for split, patch in lists.items():
        for line in split_lines(patch.plain_text):
            places[line.words[0]][split].append(line.number)
    for change in changes:
        stem = (change.entry.file or image_file(change.entry)).stem
        listed = places[stem]
        wanted = {change.split, _BOTH} if change.split in ("train", "val") else {change.split}
        for split, numbers in listed.items():
            is_split = split in (*_SPLITS, _BOTH, change.entry.split)
            if change.is_dropped or (is_split and split not in wanted):
                lists[split].delete_lines(numbers)
        lines = [lists[split].line(number) for split, numbers in listed.items() for number in numbers]
        for split, patch in lists.items():
            if split in wanted and split not in listed and (lines or is_main):
                for text in dict.fromkeys(lines or [stem]):
                    patch.add_line(text)


def _is_in_folder_of_split(change: EntryChange, source: SetSource) -> bool:
    """Tell whether an image has its split from a folder, as in Roboflow's exports, and not from a list."""
    file = change.entry.file
    assert file is not None
    has_lists = source.survey.child(file.parent.parent, "ImageSets") is not None
    return change.entry.split in file.parent.parts and not has_lists


def _patch(change: SetChange, source: SetSource, files: PatchedFiles) -> None:
    relisted = defaultdict(list)
    places = SplitPlaces(source)
    for each in change.entries:
        file = each.entry.file
        assert file is not None
        save_class_mask(each, source, files.changes)
        if each.is_dropped:
            files.changes.set_aside.append(file)
        elif each.changes_objects:
            xml_count = len(Element.of(files.open(file)).find_all("object")) if each.entry.object_mask else 0
            save_object_mask(each, source, files.changes, xml_count)
            _edit_objects(files.open(file), each)
        if each.split is not None and _is_in_folder_of_split(each, source):
            if each.entry.mask_files:
                raise CannotHold(f"{each.entry.name} has masks, so it cannot move to another split's folder.")
            places.move_pair(each, files.changes)
        elif each.is_dropped or each.split is not None:
            relisted[file.parent.parent].append(each)
    for root, changes in relisted.items():
        edit_lists(root, changes, files)


def _start(change: SetChange, source: SetSource, files: PatchedFiles) -> None:
    for each in change.entries:
        if each.is_dropped:
            continue
        image = image_file(each.entry)
        width, height = each.photo.size
        names = {"folder": escape(image.parent.name), "name": escape(image.name)}
        text = _BLANK.format(width=width, height=height, depth=each.photo.channels, **names)
        _edit_objects(files.create(image.with_suffix(".xml"), text), each)


PATCHER = Patcher("Pascal VOC", _patch, (Box, Keypoints, Mask), _TAGS)
STARTER = Starter(Patcher("Pascal VOC", _start, (Box, Keypoints), _TAGS, has_splits=False))
