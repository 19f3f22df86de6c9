"""SSD's AnnotatedDatum, with its groups of boxes as parallel lists under `object/`.

Objects keep their order, so a group is a run of objects with one label, and two groups may share a label.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from curator import wire
from curator.errors import CuratorError
from curator.messages.caffe import WrappedDatum
from curator.messages.described import Described, ObjectGroups
from curator.messages.generated import caffe_bvlc_pb2
from curator.messages.record import Changes, Feature, Kind, Record, changed, first
from curator.wire import DELIMITED, Field, delimited

_PREFIX = "object/"
_LABEL = "object/label"
_CORNERS = ("object/xmin", "object/ymin", "object/xmax", "object/ymax")
_REQUIRED = (*_CORNERS, _LABEL)
_PATHS = {
    **{name: name.replace(_PREFIX, "bbox/") for name in _CORNERS},
    "object/difficult": "bbox/difficult",
    "object/score": "bbox/score",
    "object/size": "bbox/size",
    "object/box_label": "bbox/label",
}
"""Where in an Annotation each list's value lies."""
_INTEGERS = (_LABEL, "object/difficult", "object/box_label")
_GROUPS = 3
_ANNOTATIONS = 2
_GROUP = Described(caffe_bvlc_pb2.AnnotationGroup.DESCRIPTOR)
_ANNOTATION = Described(caffe_bvlc_pb2.Annotation.DESCRIPTOR)

_Row = dict[str, Feature]
"""One object's value from each list."""


def _kind_of(name: str) -> Kind:
    return Kind.INT if name in _INTEGERS else Kind.FLOAT


class _StoredObject(NamedTuple):
    """One Annotation, and the group that it lies in."""

    group: Field
    label: int
    body: bytes
    fields: Record

    def value(self, name: str) -> Any:
        """Return its value in one of the lists."""
        if name == _LABEL:
            return self.label
        stored = self.fields.get(_PATHS[name])
        return 0 if stored is None else stored.values[0]

    @property
    def row(self) -> _Row:
        stored = {name: self.fields.get(path, _one_value(name, 0)) for name, path in _PATHS.items()}
        return {**stored, _LABEL: _one_value(_LABEL, self.label)}


class _NewObject(NamedTuple):
    """An object as it will be written, and the one that it was."""

    label: int
    body: bytes
    origin: _StoredObject | None

    @property
    def kept_group(self) -> Field | None:
        """The group that it was in, if it still belongs there."""
        return self.origin.group if self.origin and self.origin.label == self.label else None


class AnnotatedDatum(WrappedDatum):
    """An image and its boxes, as SSD trains on them."""

    object_groups = ObjectGroups(
        "annotation_group",
        "annotation",
        {name: (_PATHS.get(name, "group_label"), _kind_of(name)) for name in (*_REQUIRED, *_PATHS)},
        _REQUIRED,
    )
    resizes_images = True
    states_encoded_size = True

    def __init__(self) -> None:
        super().__init__(caffe_bvlc_pb2.AnnotatedDatum.DESCRIPTOR, "annotated_datum", "SSD AnnotatedDatum")

    def decode(self, payload: bytes) -> Record:
        record = super().decode(payload)
        own = {name: record[name] for name in record if not name.startswith("annotation_group[")}
        return {**own, **_as_lists(_read_objects(payload))}

    def encode(self, record: Record) -> bytes:
        own = {name: feature for name, feature in record.items() if not name.startswith(_PREFIX)}
        lists = {name: feature for name, feature in record.items() if name not in own}
        stated = {_PATHS[name] for name in lists if name in _PATHS}
        return _patch_lists(super().encode(own), lists, stated)

    def patch(self, payload: bytes, changes: Changes) -> bytes:
        listed = {name: feature for name, feature in changes.items() if name.startswith(_PREFIX)}
        payload = super().patch(payload, {name: changes[name] for name in changes if name not in listed})
        return _patch_lists(payload, listed, set())


def _patch_lists(payload: bytes, listed: Changes, stated: set[str]) -> bytes:
    """Change the lists of objects. A new object gets the fields in `stated` even if they are zero."""
    if not listed:
        return payload
    objects = _read_objects(payload)
    removed = {_PATHS[name]: None for name in listed if name in _PATHS and listed[name] is None}
    rows = _as_rows(changed(_as_lists(objects), listed), listed)
    in_all = {path for path in _PATHS.values() if objects and all(path in each.fields for each in objects)}
    new_objects = _patch_objects(objects, rows, removed, stated | in_all)
    slots = list(dict.fromkeys(each.group for each in objects))
    groups = [delimited(_GROUPS, body) for body in _regroup(payload, new_objects)]
    return _replace_fields(payload, _GROUPS, slots, groups)


def _one_value(name: str, value: Any) -> Feature:
    return Feature.of_ints([value]) if name in _INTEGERS else Feature.of_floats([value])


def _fields_numbered(data: bytes, number: int) -> list[Field]:
    return [field for field in wire.fields(data) if (field.number, field.wire_type) == (number, DELIMITED)]


def _read_objects(payload: bytes) -> list[_StoredObject]:
    objects = []
    for group in _fields_numbered(payload, _GROUPS):
        data = group.value(payload)
        label = first(_GROUP.decode(data), "group_label") or 0
        bodies = [field.value(data) for field in _fields_numbered(data, _ANNOTATIONS)]
        objects += [_StoredObject(group, label, body, _ANNOTATION.decode(body)) for body in bodies]
    return objects


def _as_lists(objects: list[_StoredObject]) -> Record:
    """Turn objects into parallel lists.

    An optional list is there if any object has the field. The others show its default, zero.
    """
    optional = [name for name, path in _PATHS.items() if any(path in each.fields for each in objects)]
    names = dict.fromkeys([*_REQUIRED, *optional])
    return {name: Feature.of(_kind_of(name), [each.value(name) for each in objects]) for name in names}


def _as_rows(lists: Record, listed: Changes) -> list[_Row]:
    """Turn parallel lists into a row for each object. Raises if SSD cannot hold them."""
    count = len(lists.get(_CORNERS[0], ()))
    for name in dict.fromkeys([*_REQUIRED, *lists, *listed]):
        if name not in _PATHS and name != _LABEL:
            raise CuratorError(f"SSD's objects have no “{name}”. They have {', '.join([*_PATHS, _LABEL])}.")
        size = len(lists.get(name, ()))
        if size != count and (size or name in _REQUIRED):
            raise CuratorError(f"“{name}” needs one value for each object: {count}, not {size}.")
        kind = _kind_of(name)
        if size and lists[name].kind is not kind:
            raise CuratorError(f"“{name}” holds {kind} values, not {lists[name].kind}.")
    return [
        {
            name: _one_value(name, lists[name].values[index] if lists.get(name) else 0)
            for name in [*_PATHS, _LABEL]
        }
        for index in range(count)
    ]


def _match_objects(objects: list[_StoredObject], rows: list[_Row]) -> list[_StoredObject | None]:
    """Find which object each row was: one with the same values, or else the next that is left over."""
    old = [each.row for each in objects]
    found = {at: at for at, (was, row) in enumerate(zip(old, rows, strict=False)) if was == row}
    free = [at for at in range(len(old)) if at not in found]
    for needs_same_values in (True, False):
        for at, row in enumerate(rows):
            if at in found:
                continue
            match = next((each for each in free if not needs_same_values or old[each] == row), None)
            if match is not None:
                found[at] = match
                free.remove(match)
    return [objects[found[at]] if at in found else None for at in range(len(rows))]


def _patch_objects(
    objects: list[_StoredObject], rows: list[_Row], removed: Changes, stated: set[str]
) -> list[_NewObject]:
    """Make an Annotation of each row.

    Only values that differ are written, so a field that was absent stays so.
    """
    next_ids: Counter[int] = Counter()
    for each in objects:
        next_ids[each.label] = max(next_ids[each.label], (first(each.fields, "instance_id") or 0) + 1)
    new_objects = []
    for row, origin in zip(rows, _match_objects(objects, rows), strict=True):
        label = first(row, _LABEL)
        was = origin.row if origin else {}
        changes = {}
        for name, path in _PATHS.items():
            is_needed_if_new = name in _CORNERS or path in stated or first(row, name)
            if row[name] != was.get(name) and (origin or is_needed_if_new):
                changes[path] = row[name]
        if not origin or (origin.label != label and "instance_id" in origin.fields):
            changes["instance_id"] = Feature.of_ints([next_ids[label]])
            next_ids[label] += 1
        body = _ANNOTATION.patch(origin.body if origin else b"", {**changes, **removed})
        new_objects.append(_NewObject(label, body, origin))
    return new_objects


def _runs(new_objects: list[_NewObject]) -> list[list[_NewObject]]:
    """Divide the objects into runs that will each be one group."""
    runs: list[list[_NewObject]] = []
    kept_group = None
    for new in new_objects:
        changes_group = kept_group and new.kept_group and kept_group != new.kept_group
        if not runs or runs[-1][0].label != new.label or changes_group:
            runs.append([])
            kept_group = None
        runs[-1].append(new)
        kept_group = new.kept_group or kept_group
    return runs


def _regroup(payload: bytes, new_objects: list[_NewObject]) -> list[bytes]:
    """Encode each run in the group that it came from, which keeps that group's unknown fields."""
    kept_groups = {new.kept_group for new in new_objects}
    used = set()
    bodies = []
    for run in _runs(new_objects):
        sources = [new.kept_group for new in run if new.kept_group]
        sources += [new.origin.group for new in run if new.origin and new.origin.group not in kept_groups]
        source = next((group for group in sources if group not in used), None)
        used.add(source)
        body = source.value(payload) if source else b""
        if not source or (first(_GROUP.decode(body), "group_label") or 0) != run[0].label:
            body = _GROUP.patch(body, {"group_label": Feature.of_ints([run[0].label])})
        annotations = [delimited(_ANNOTATIONS, new.body) for new in run]
        bodies.append(_replace_fields(body, _ANNOTATIONS, _fields_numbered(body, _ANNOTATIONS), annotations))
    return bodies


def _replace_fields(data: bytes, number: int, slots: Sequence[Field], items: Sequence[bytes]) -> bytes:
    """Put the items in the places of the fields `slots`. The last place takes all that remain."""
    gap = next((field.start for field in wire.fields(data) if field.number > number), len(data))
    places = [(slot.start, slot.end) for slot in slots] or [(gap, gap)]
    splices = []
    for at, (start, end) in enumerate(places):
        is_last = at == len(places) - 1
        taken = items[at:] if is_last else items[at : at + 1]
        splices.append((start, end, b"".join(taken)))
    return wire.apply_splices(data, splices)
