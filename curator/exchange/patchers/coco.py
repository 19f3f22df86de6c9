"""Saving into COCO's JSON."""

import json
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from curator.exchange.changes import EntryChange, ObjectChange, SetChange
from curator.exchange.lines import parse_integer
from curator.exchange.patchers.coco_segmentations import edit_segmentation, new_segmentation
from curator.exchange.patchers.patched_files import PatchedFiles
from curator.exchange.patchers.patcher import Patcher, Starter
from curator.exchange.patchers.split_places import SplitPlaces
from curator.exchange.photos import Photo
from curator.exchange.regions import box_fits_region
from curator.exchange.source import SetSource
from curator.exchange.vocabulary import class_name
from curator.geometry import UNLABELLED, Box, Keypoints, Mask, Polygon
from curator.text import counted
from curator.text_patches.json_text import Node, Verbatim, number_style, spell_numbers
from curator.text_patches.numbers import PIXEL_DECIMALS, NumberStyle
from curator.text_patches.text_patch import TextPatch

_FIRST_FILE = "annotations.json"
_USUAL_KEYS = ("area", "iscrowd")
_SHAPES = (Box, Keypoints, Polygon, Mask)
_BOX_TOLERANCE = 0.01


class _Table:
    """One of the file's lists: the rows that go, the rows that come, and the ids that are free."""

    def __init__(self, node: Node | None) -> None:
        self.node = node
        self.deleted: set[int] = set()
        self.added: list[object] = []

    @property
    def rows(self) -> list[Node]:
        return self.node.children if self.node else []

    @property
    def last_row(self) -> dict[str, Node]:
        return self.rows[-1].members if self.rows else {}

    @cached_property
    def _ids(self) -> set[str]:
        return {str(row.value.get("id")) for row in self.rows}

    @cached_property
    def _highest_id(self) -> int:
        return max((int(id_) for id_ in self._ids if id_.isdecimal()), default=0)

    def claim_id(self, wanted: object = None) -> object:
        """Take the id that is wanted if it is free, and otherwise the one after the highest."""
        while wanted is None or str(wanted) in self._ids:
            self._highest_id += 1
            is_text = "id" in self.last_row and isinstance(self.last_row["id"].value, str)
            wanted = str(self._highest_id) if is_text else self._highest_id
        self._ids.add(str(wanted))
        return wanted


class _CocoFile:
    """One JSON file that is being changed."""

    def __init__(self, patch: TextPatch, change: SetChange) -> None:
        self._root = Node.of(patch)
        self.images = _Table(self._root["images"])
        self.annotations = _Table(self._root.members.get("annotations"))
        self.categories = _Table(self._root.members.get("categories"))
        self.outlines_left = 0
        """How many boxes were changed without their outlines."""
        self._category_ids: dict[str, list[Any]] = defaultdict(list)
        self._rename_categories(change)

    def finish(self) -> None:
        tables = {"images": self.images, "annotations": self.annotations, "categories": self.categories}
        for table in tables.values():
            if table.node:
                table.node.edit_items(table.deleted, table.added)
        self._root.update({key: each.added for key, each in tables.items() if each.added and not each.node})

    # Classes

    def _rename_categories(self, change: SetChange) -> None:
        """Categories go by their names, because the files of one set may number them differently."""
        renames = {change.old_names.get(id_): name for id_, name in change.new_names.items()}
        for row in self.categories.rows:
            name = class_name(row.value.get("name"))
            id_ = parse_integer(row["id"].value) if "id" in row.members else None
            is_other_class = id_ not in change.new_names and change.old_names.get(id_ or 0) == name
            if name and name in renames and not is_other_class:
                name = renames[name]
                row["name"].set(name)
            if name and id_ is not None:
                self._category_ids[name].append(row["id"].value)
        for id_, name in change.new_names.items():
            if id_ not in change.old_names:
                self.category_id(id_, name)

    def category_id(self, class_id: int | None, name: str | None) -> object:
        """Find the id that a class has in this file. A class that it lacks is added."""
        if not name:
            return class_id
        ids = self._category_ids[name]
        if not ids:
            ids.append(self.categories.claim_id(class_id))
            category = {"id": ids[0], "name": name}
            if "supercategory" in self.categories.last_row:
                parents = [row.value.get("supercategory") for row in self.categories.rows]
                category["supercategory"] = parents[0] if parents.count(parents[0]) == len(parents) else name
            self.categories.added.append(category)
        return next((id_ for id_ in ids if parse_integer(id_) == class_id), ids[-1])

    @cached_property
    def _point_counts(self) -> dict[object, int]:
        categories = [row.value for row in self.categories.rows]
        return {each.get("id"): len(each["keypoints"]) for each in categories if each.get("keypoints")}

    def _fit(self, keypoints: Keypoints, category_id: object) -> Keypoints:
        """Cut a set down to its category's points. A record gives every object the most that any has."""
        count = self._point_counts.get(category_id, len(keypoints))
        return Keypoints(keypoints.points[:count], keypoints.visibility[:count])

    # Images

    @cached_property
    def _places_by_image(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, row in enumerate(self.annotations.rows):
            places[str(row.value["image_id"])].append(place)
        return places

    def image_row(self, change: EntryChange) -> Node:
        assert change.entry.place is not None
        return self.images.rows[change.entry.place]

    def remove_image(self, change: EntryChange) -> list[int]:
        """Delete an image with all its annotations, even those that were not read. Returns their places."""
        assert change.entry.place is not None
        places = self._places_by_image[str(self.image_row(change)["id"].value)]
        self.images.deleted.add(change.entry.place)
        self.annotations.deleted.update(places)
        return places

    def take_image(self, change: EntryChange, old: "_CocoFile") -> None:
        """Move an image and its annotations here from another file. Their ids stay if they are free."""
        image = _detach(old.image_row(change))
        image_id = self.images.claim_id(image["id"].value)
        _set_if_other(image["id"], image_id)
        self.images.added.append(_patched(image))
        instances = dict(zip(change.entry.object_places, change.entry.instances, strict=True))
        edits = {each.place: each for each in change.edited}
        for place in old.remove_image(change):
            if place in change.deleted:
                continue
            row = _detach(old.annotations.rows[place])
            _set_if_other(row["image_id"], image_id)
            if "id" in row.members:
                _set_if_other(row["id"], self.annotations.claim_id(row["id"].value))
            if place in instances:
                edit = edits.get(place) or ObjectChange(place, *[instances[place]] * 2)
                self.edit_annotation(row, edit, change.photo)
            self.annotations.added.append(_patched(row))
        self.add_annotations(change, image_id)

    # Annotations

    def edit_objects(self, change: EntryChange) -> None:
        for each in change.edited:
            self.edit_annotation(self.annotations.rows[each.place], each, change.photo)
        self.annotations.deleted.update(change.deleted)
        self.add_annotations(change, self.image_row(change)["id"].value)

    def edit_annotation(self, row: Node, change: ObjectChange, photo: Photo) -> None:
        old = change.old
        new = change.new
        category_id = self.category_id(new.class_id, new.name)
        _set_if_other(row["category_id"], category_id)
        values: dict[str, object] = {}
        is_reshaped = any(new.shape(kind) is not old.shape(kind) for kind in (Polygon, Mask))
        if is_reshaped:
            values |= edit_segmentation(row, old, new, photo)
        has_outline = "segmentation" in row.members and bool(row["segmentation"].children)
        is_moved = new.box is not None and new.box != old.box
        leaves_outline = is_moved and has_outline and not is_reshaped
        self.outlines_left += leaves_outline
        needs_box = is_moved
        if is_reshaped and not ("bbox" in row.members and row["bbox"].children):
            needs_box = not box_fits_region(new, _BOX_TOLERANCE)
        if needs_box:
            values |= _edit_box(row, old.box, new.box)
        if new.keypoints is not None and new.keypoints is not old.keypoints:
            values |= _edit_keypoints(
                row, old.keypoints, new.keypoints if old.keypoints else self._fit(new.keypoints, category_id)
            )
        attributes = change.attributes
        if "is_crowd" in attributes:
            is_flag = "iscrowd" in row.members and isinstance(row["iscrowd"].value, bool)
            values["iscrowd"] = bool(attributes["is_crowd"]) if is_flag else attributes["is_crowd"]
        keeps_area = leaves_outline or ((is_moved or is_reshaped) and "area" not in row.members)
        if "area" in attributes and not keeps_area:
            style = number_style([row["area"]] if "area" in row.members else [], PIXEL_DECIMALS)
            values["area"] = Verbatim(style.spell(new.attributes["area"]))
        row.update(values)

    def add_annotations(self, change: EntryChange, image_id: object) -> None:
        """Add objects, with those of the usual keys that the file's last annotation has."""
        like = self.annotations.last_row
        style = number_style(like["bbox"].children if "bbox" in like else [], PIXEL_DECIMALS)
        for instance in change.added:
            assert instance.box is not None
            row = {
                "id": self.annotations.claim_id(),
                "image_id": image_id,
                "category_id": self.category_id(instance.class_id, instance.name),
                "bbox": spell_numbers(_xywh(instance.box), style),
            }
            keys = like or _USUAL_KEYS
            if "area" in keys:
                area = instance.attributes.get("area") or (instance.region or instance.box).area()
                row["area"] = Verbatim(style.spell(area))
            if "iscrowd" in keys or instance.attributes.get("is_crowd"):
                row["iscrowd"] = instance.attributes.get("is_crowd", 0)
            if "segmentation" in keys or instance.region:
                row["segmentation"] = new_segmentation(instance, change.photo, style)
            keypoints = instance.keypoints and self._fit(instance.keypoints, row["category_id"])
            if keypoints and (row["category_id"] in self._point_counts or keypoints.bounds()):
                row |= _keypoint_members(keypoints)
            self.annotations.added.append(row)


def _xywh(box: Box) -> list[float]:
    return [box.left, box.top, box.width, box.height]


def _edit_box(row: Node, old: Box | None, new: Box | None) -> Mapping[str, object]:
    """Change the numbers of an annotation's box. If it has none, return the member that it needs."""
    assert new is not None
    numbers = row["bbox"].children if "bbox" in row.members else []
    style = number_style(numbers, PIXEL_DECIMALS)
    if old is None or not numbers:
        return {"bbox": spell_numbers(_xywh(new), style)}
    for node, before, after in zip(numbers, _xywh(old), _xywh(new), strict=True):
        node.set_number(before, after, style)
    return {}


def _edit_keypoints(row: Node, old: Keypoints | None, new: Keypoints) -> Mapping[str, object]:
    """Change the numbers of an annotation's landmarks, and return the members that must be set whole."""
    members = _keypoint_members(new)
    if old is None or len(old) != len(new):
        return members
    numbers = row["keypoints"].children
    style = number_style(numbers[::3], PIXEL_DECIMALS)
    for at, (before, after) in enumerate(zip(_triples(old), _triples(new), strict=True)):
        is_new = before[2] == UNLABELLED and after[2] != UNLABELLED
        for node, old_value, value in zip(numbers[3 * at : 3 * at + 3], before, after, strict=True):
            node.set_number(float(node.value) if is_new else old_value, value, style)
    is_recounted = (old.visibility != UNLABELLED).sum() != members["num_keypoints"]
    return (
        {"num_keypoints": members["num_keypoints"]} if is_recounted and "num_keypoints" in row.members else {}
    )


def _triples(keypoints: Keypoints) -> list[tuple[float, float, int]]:
    pairs = zip(keypoints.points.tolist(), keypoints.visibility.tolist(), strict=True)
    return [(0, 0, UNLABELLED) if state == UNLABELLED else (x, y, state) for (x, y), state in pairs]


def _keypoint_members(keypoints: Keypoints) -> dict[str, object]:
    values = [value for triple in _triples(keypoints) for value in triple]
    return {
        "keypoints": spell_numbers(values, NumberStyle(PIXEL_DECIMALS)),
        "num_keypoints": int((keypoints.visibility != UNLABELLED).sum()),
    }


def _set_if_other(node: Node, value: object) -> None:
    if str(node.value).removesuffix(".0") != str(value).removesuffix(".0"):
        node.set(value)


def _detach(row: Node) -> Node:
    """Copy a row into a text of its own, in which it can be changed before it goes to another file."""
    return Node.of(TextPatch(row.patch.path, row.text.encode()))


def _patched(row: Node) -> Verbatim:
    return Verbatim(row.patch.result().decode())


def _without_images(path: Path | None, files: PatchedFiles) -> str:
    """Return the text with which a new split's file begins: another's, with its categories and licences."""
    assert path is not None
    patch = TextPatch(path, files.read(path))
    for key, node in Node.of(patch).members.items():
        if key in ("images", "annotations"):
            node.edit_items(range(len(node.children)), [])
    return TextPatch(path, patch.result()).text


def _patch(change: SetChange, source: SetSource, files: PatchedFiles) -> None:
    opened: dict[Path | None, _CocoFile] = {}
    places = SplitPlaces(source)

    def open_file(path: Path | None) -> _CocoFile:
        if path not in opened:
            opened[path] = _CocoFile(files.open(path), change)
        return opened[path]

    if change.new_names:
        for path in dict.fromkeys(entry.file for entry in source.found.entries):
            open_file(path)
    for each in change.entries:
        file = open_file(each.entry.file)
        if each.is_dropped:
            file.remove_image(each)
        elif each.split is not None:
            target = places.file_of_split(each)
            if target not in opened and not target.exists():
                files.create(target, _without_images(each.entry.file, files))
            open_file(target).take_image(each, file)
            places.move_photo(each, files.changes)
        else:
            file.edit_objects(each)
    for file in opened.values():
        file.finish()
    if count := sum(file.outlines_left for file in opened.values()):
        files.changes.warnings.append(
            f"Of the boxes that changed, {counted(count, 'box')} had an outline. "
            "Outlines and their areas stay as they were."
        )


def _start(change: SetChange, source: SetSource, files: PatchedFiles) -> None:
    dropped = {each.number for each in change.entries if each.is_dropped}
    images = [
        {"id": number + 1, "file_name": photo.entry.name, "width": photo.size[0], "height": photo.size[1]}
        for number, photo in enumerate(source.photos)
        if number not in dropped
    ]
    text = json.dumps({"images": images, "annotations": [], "categories": []}, indent=2) + "\n"
    file = _CocoFile(files.create(source.path / _FIRST_FILE, text), change)
    for each in change.entries:
        file.add_annotations(each, each.number + 1)
    file.finish()


PATCHER = Patcher("COCO", _patch, _SHAPES, ("is_crowd", "area"))
STARTER = Starter(Patcher("COCO", _start, _SHAPES, ("is_crowd", "area"), has_splits=False))
