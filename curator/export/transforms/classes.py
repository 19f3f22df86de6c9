"""Remapping and merging classes. A class that the plan does not name keeps its id."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from curator.errors import CuratorError
from curator.layouts import Frame, Label, Layout
from curator.messages import Changes, Feature, Kind, Record

_ID = re.compile(r"-?[0-9]{1,18}")


class Class(NamedTuple):
    id: int | None
    name: str | None


class Remapping:
    """All classes move at once, so two can change places."""

    def __init__(self, layout: Layout, wanted: Mapping[str, str]) -> None:
        self._layout = layout
        self._wanted = wanted
        self._known = dict(layout.class_names)
        self._ids = {name: id_ for id_, name in sorted(self._known.items(), reverse=True)}
        self._sources: dict[str, list[str]] = {}
        """For each new class, the classes that become it."""
        for old, new in wanted.items():
            self._sources.setdefault(new, []).append(old)
        resolved = {new: self._resolved(new) for new in self._sources}
        self._new = {old: resolved[new] for old, new in wanted.items()}
        self.used: set[str] = set()

    @property
    def names(self) -> dict[int, str]:
        """The label map afterwards."""
        moved = {id_: self.applied(Class(id_, name)) for id_, name in self._known.items()}
        stayed = {id_: new for id_, new in moved.items() if new.id == id_}
        return {
            new.id: new.name for new in (*moved.values(), *stayed.values()) if new.name and new.id is not None
        }

    def merged(self, label: Label | None, name: str | None) -> Label | None:
        """What a label or a box's class becomes, for counting."""
        new = self.applied(Class(label, name) if isinstance(label, int) else Class(None, label or name))
        return new.name if new.id is None else new.id

    def applied(self, old: Class) -> Class:
        if (key := self._key(old)) is None:
            return old
        new = self._new[key]
        return Class(old.id if new.id is None else new.id, new.name or old.name)

    def changes(self, frame: Frame) -> Changes:
        layout = self._layout
        record = frame.record
        annotation = frame.annotation
        changes: dict[str, Feature] = {}
        if layout.boxes and layout.has_box_classes:
            classes = list(map(Class, annotation.classes, annotation.names))
            changes |= self._lists(record, layout.boxes.label, layout.boxes.text, classes)
        if annotation.label is not None and (not layout.has_box_classes or layout.objects.same_classes):
            label = Class(
                annotation.label if isinstance(annotation.label, int) else None, annotation.label_name
            )
            changes |= self._lists(record, layout.label.feature, layout.label.text, [label])
        return frame.merged(changes)

    def _lists(
        self, record: Record, ids: str | None, texts: str | None, old: list[Class]
    ) -> dict[str, Feature]:
        keys = {at: key for at, each in enumerate(old) if (key := self._key(each)) is not None}
        self.used.update(keys.values())
        changes = {}
        for name in filter(None, (ids, texts) if keys else ()):
            if feature := record.get(name):
                values = feature.values.copy()
                for at in (at for at in keys if at < len(values)):
                    values[at] = self._value(keys[at], old[at], feature.kind, is_text=name != ids)
                changes[name] = feature.with_values(values)
        return changes

    def _value(self, key: str, old: Class, kind: Kind, is_text: bool) -> bytes | int:
        new = self.applied(old)
        wanted = self._wanted[key]
        if kind is Kind.BYTES:
            is_named = self._new[key].name or (is_text and old.id is not None)
            return (new.name or wanted if is_named else wanted).encode()
        is_merge = len(self._sources[wanted]) > 1
        if new.id is None or (is_merge and self._new[key].id is None):
            raise CuratorError(f"The class “{wanted}” has no id. Give its id, or a label map (--label-map).")
        return new.id

    def _key(self, old: Class) -> str | None:
        return next((str(part) for part in old if part is not None and str(part) in self._wanted), None)

    def _resolved(self, new: str) -> Class:
        """A new name takes the lowest id of the classes that it replaces."""
        if _ID.fullmatch(new):  # A class that moves away takes its name with it.
            name = self._known.get(int(new))
            moves = self._wanted.get(new, self._wanted.get(name or "", new)) not in (new, name)
            return Class(int(new), None if moves else name)
        if new in self._ids:
            return Class(self._ids[new], new)
        ids = [int(old) if _ID.fullmatch(old) else self._ids.get(old) for old in self._sources[new]]
        return Class(min((id_ for id_ in ids if id_ is not None), default=None), new)
