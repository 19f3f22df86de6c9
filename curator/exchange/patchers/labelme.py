"""Saving into labelme's JSON."""

import base64
import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from curator.errors import CannotHold
from curator.exchange.changes import EntryChange, ObjectChange, SetChange
from curator.exchange.labelme_shapes import VERSION, Drawn, drawings_of
from curator.exchange.lines import parse_number
from curator.exchange.patchers.json_vertices import respell, set_numbers
from curator.exchange.patchers.patched_files import PatchedFiles
from curator.exchange.patchers.patcher import Patcher, Starter, class_text, image_file, outline_error
from curator.exchange.patchers.split_places import SplitPlaces
from curator.exchange.regions import REGIONS, box_fits_region
from curator.exchange.source import SetSource
from curator.exchange.vocabulary import class_name
from curator.geometry import HIDDEN, UNLABELLED, Box, Instance, Keypoints, Mask, Shape
from curator.text_patches.json_text import Node, number_style, spell_numbers
from curator.text_patches.numbers import PIXEL_DECIMALS, NumberStyle
from curator.text_patches.text_patch import TextPatch

_SHAPES = (Box, Keypoints, *REGIONS)
_BOX_TOLERANCE = 0.5
_BLANKS: dict[str, object] = {"description": "", "mask": None, "line_color": None, "fill_color": None}
"""Keys that only some versions write. Those that do, may insist on them."""


class _LabelmeFile:
    """One image's JSON file that is being changed."""

    def __init__(self, patch: TextPatch, change: EntryChange, point_names: Sequence[str]) -> None:
        self._list = Node.of(patch)["shapes"]
        self._shapes = self._list.children
        self._entry = change.entry
        self._change = change
        self._point_names = point_names
        self._deleted: set[int] = set()
        self._added: list[object] = []
        self._updates: dict[int, dict[str, object]] = defaultdict(dict)
        """The members to set in each shape."""
        self._groups = [shape.value.get("group_id") for shape in self._shapes]

    def save(self) -> None:
        instances = dict(zip(self._entry.object_places, self._entry.instances, strict=True))
        for place in self._change.deleted:
            self._deleted |= {
                *self._parts(place),
                *self._point_places(place, instances[place].keypoints).values(),
            }
        for each in self._change.edited:
            self._edit(each)
        for instance in self._change.added:
            self._add(instance)
        for place, members in self._updates.items():
            if place not in self._deleted:
                self._shapes[place].update(members)
        self._list.edit_items(self._deleted, self._added)

    def _edit(self, change: ObjectChange) -> None:
        shape = self._shapes[change.place]
        old = change.old
        new = change.new
        if change.changes_class and old.box is None:
            raise CannotHold(f"Points without a box, as in {self._entry.name}, have no class in labelme.")
        if change.changes_class and class_name(shape["label"].value) != class_text(new):
            for place in self._parts(change.place):
                self._updates[place]["label"] = class_text(new)
        group = self._groups[change.place]
        if any(new.shape(kind) is not old.shape(kind) for kind in REGIONS):
            group = self._redraw(change)
        elif new.box != old.box:
            if old.box is None or new.box is None or _kind(shape) != "rectangle":
                raise outline_error(self._entry)
            self._move_corners(shape, old.box, new.box)
        if new.keypoints is not None and new.keypoints is not old.keypoints:
            places = self._point_places(change.place, old.keypoints)
            self._put_points(new.keypoints, places, group)

    def _redraw(self, change: ObjectChange) -> object:
        """Put an object's new polygon, mask, rotated box or bare box in its shapes. Returns its group."""
        if change.old.box is None:
            raise outline_error(self._entry)
        places = self._parts(change.place)
        old_mask = self._shapes[change.place]["mask"].value if change.old.shape(Mask) else None
        parts = drawings_of(self._only_shape(change.new), old_mask and base64.b64decode(old_mask))
        group = self._groups[change.place]
        if len(parts) > 1 and group is None:
            group = self._new_group()
            for place in (change.place, *self._point_places(change.place, change.old.keypoints).values()):
                self._updates[place]["group_id"] = group
        numbers = [node for place in places for node in _numbers(self._shapes[place])]
        for place, part in zip(places, parts, strict=False):
            self._put(place, part, numbers)
        self._deleted.update(places[len(parts) :])
        for part in parts[len(places) :]:
            self._add_shape(class_text(change.new), part, group)
        return group

    def _only_shape(self, instance: Instance) -> Shape:
        """Return the one shape that stands for an object: its region, or else its box."""
        if sum(type(shape) in REGIONS for shape in instance.shapes) > 1:
            raise CannotHold(
                f"An object of {self._entry.name} has several of polygon, mask and rotated box, "
                "and labelme has a place for one."
            )
        if instance.region and not box_fits_region(instance, _BOX_TOLERANCE):
            raise outline_error(self._entry)
        shape = instance.region or instance.box
        assert shape is not None
        return shape

    def _put(self, place: int, drawn: Drawn, numbers: Sequence[Node]) -> None:
        """Change one shape. Those of its values that are among `numbers` keep their spelling."""
        shape = self._shapes[place]
        own = _numbers(shape)
        words = respell([*numbers, *own], [value for point in drawn.points for value in point], self._style)
        if len(words) == len(own):
            set_numbers(own, words)
        else:
            self._updates[place]["points"] = [words[at : at + 2] for at in range(0, len(words), 2)]
        if _kind(shape) != drawn.kind:
            self._updates[place]["shape_type"] = drawn.kind
        if "mask" in (_kind(shape), drawn.kind):
            self._updates[place]["mask"] = drawn.mask

    def _new_group(self) -> int:
        group = max((each for each in self._groups if isinstance(each, int)), default=0) + 1
        self._groups.append(group)
        return group

    def _parts(self, place: int) -> list[int]:
        """Find the shapes of one object. Polygons that share a label and a group are its parts."""
        first = self._shapes[place]
        if _kind(first) != "polygon" or self._groups[place] is None:
            return [place]
        return [
            at
            for at, shape in enumerate(self._shapes)
            if _kind(shape) == "polygon"
            and self._groups[at] == self._groups[place]
            and class_name(shape["label"].value) == class_name(first["label"].value)
        ]

    def _move_corners(self, shape: Node, old: Box, new: Box) -> None:
        """Move a rectangle's corners, in whichever order they were drawn."""
        for axis in (0, 1):
            numbers = [point.children[axis] for point in shape["points"].children]
            numbers.sort(key=lambda node: parse_number(node.value))
            for at, node in enumerate(numbers):
                side = axis if 2 * at < len(numbers) else axis + 2
                node.set_number(old[side], new[side], self._style)

    def _point_places(self, place: int, keypoints: Keypoints | None) -> dict[int, int]:
        """Find the shape of each of an object's labelled points, by the point's number."""
        if keypoints is None:
            return {}
        drawn = {}
        for at, shape in reversed(list(enumerate(self._shapes))):
            if _kind(shape) == "point" and self._groups[at] == self._groups[place]:
                x, y = map(parse_number, shape["points"].value[0])
                drawn[class_name(shape["label"].value) or "", x, y] = at
        keys = [(name, x, y) for name, (x, y) in zip(self._point_names, keypoints.points, strict=False)]
        return {number: drawn[key] for number, key in enumerate(keys) if key in drawn}

    def _put_points(self, keypoints: Keypoints, places: dict[int, int], group: object) -> None:
        if (keypoints.visibility == HIDDEN).any():
            raise CannotHold(f"A landmark of {self._entry.name} is hidden, which labelme cannot say.")
        for number, point in enumerate(keypoints.points.tolist()):
            place = places.get(number)
            is_labelled = keypoints.visibility[number] != UNLABELLED
            if place is not None and is_labelled:
                for node, value in zip(
                    self._shapes[place]["points"].children[0].children, point, strict=True
                ):
                    node.set_number(parse_number(node.value), value, self._style)
            elif place is not None:
                self._deleted.add(place)
            elif is_labelled:
                name = self._point_names[number] if self._point_names else str(number)
                self._add_shape(name, Drawn("point", [point]), group)

    def _add(self, instance: Instance) -> None:
        parts = drawings_of(self._only_shape(instance))
        has_points = self._point_names or instance.keypoints  # A group keeps it from taking another's.
        group = self._new_group() if has_points or len(parts) > 1 else None
        for part in parts:
            self._add_shape(class_text(instance), part, group)
        if instance.keypoints:
            self._put_points(instance.keypoints, {}, group)

    def _add_shape(self, label: str, drawn: Drawn, group: object) -> None:
        spelt = [spell_numbers(point, self._style) for point in drawn.points]
        shape = {"label": label, "points": spelt, "group_id": group, "shape_type": drawn.kind, "flags": {}}
        keys = self._shapes[-1].members if self._shapes else {}
        shape |= {key: blank for key, blank in _BLANKS.items() if key in keys}
        self._added.append(shape | {"mask": drawn.mask} if drawn.mask else shape)

    @cached_property
    def _style(self) -> NumberStyle:
        return number_style([node for shape in self._shapes for node in _numbers(shape)], PIXEL_DECIMALS)


def _numbers(shape: Node) -> list[Node]:
    return [node for point in shape["points"].children for node in point.children]


def _kind(shape: Node) -> str:
    value = shape.value
    return str(value.get("shape_type") or "polygon").strip().lower() if value["points"] else "empty"


def _patch(change: SetChange, source: SetSource, files: PatchedFiles) -> None:
    places = SplitPlaces(source)
    for each in change.entries:
        assert each.entry.file is not None
        if each.is_dropped:
            files.changes.set_aside.append(each.entry.file)
        else:
            _LabelmeFile(files.open(each.entry.file), each, source.found.point_names).save()
        if each.split is not None:
            places.move_pair(each, files.changes)


def _start(change: SetChange, source: SetSource, files: PatchedFiles) -> None:
    for each in change.entries:
        if each.is_dropped:
            continue
        image = image_file(each.entry)
        width, height = each.photo.annotated_size
        blank: dict[str, object] = {
            "version": VERSION,
            "flags": {},
            "shapes": [],
            "imagePath": image.name,
            "imageData": None,
        }
        text = json.dumps(blank | {"imageHeight": height, "imageWidth": width}, indent=2) + "\n"
        _LabelmeFile(files.create(image.with_suffix(".json"), text), each, ()).save()


PATCHER = Patcher("labelme", _patch, _SHAPES)
STARTER = Starter(Patcher("labelme", _start, _SHAPES, has_splits=False), upright=True)
