"""Renaming, renumbering and merging classes."""

import re
from collections.abc import Mapping

from curator.errors import CuratorError, Remedy
from curator.layouts.class_table import ClassTable
from curator.layouts.frames import Frame
from curator.layouts.layout import Layout
from curator.messages import Changes, Feature, Kind, Record
from curator.object_class import ObjectClass

_ID = re.compile(r"-?[0-9]{1,18}")


class ClassRemapping:
    """Replaces classes by `rules`, in which the old and the new class are each an id or a name, as text.

    All classes move at once, so two can change places. A class that no rule names keeps its id.
    """

    def __init__(self, layout: Layout, rules: Mapping[str, str]) -> None:
        self._layout = layout
        self._rules = rules
        self._table = ClassTable(dict(sorted(layout.class_names.items())))
        self._sources: dict[str, list[str]] = {}
        """For each new class, the classes that become it."""
        for old, new in rules.items():
            self._sources.setdefault(new, []).append(old)
        targets = {new: self._resolve_target(new) for new in self._sources}
        self._targets = {old: targets[new] for old, new in rules.items()}
        self.used_rules: set[str] = set()
        """The old classes that `changes` has met in a record."""

    @property
    def names(self) -> dict[int, str]:
        """The label map after remapping. Of classes that merge, one that keeps its id gives the name."""
        remapped = {id_: self.remap(ObjectClass(id_, name)) for id_, name in self._layout.class_names.items()}
        unmoved = [new for id_, new in remapped.items() if new.id == id_]
        return {new.id: new.name for new in (*remapped.values(), *unmoved) if new.name and new.id is not None}

    def remap(self, old: ObjectClass) -> ObjectClass:
        """The class that `old` becomes."""
        rule = self._find_rule(old)
        if rule is None:
            return old
        target = self._targets[rule]
        new_id = old.id if target.id is None else target.id
        return ObjectClass(new_id, target.name or old.name)

    def changes(self, frame: Frame) -> Changes:
        """The changes to a record that remap the classes of one frame's boxes, or its label."""
        layout = self._layout
        annotation = frame.annotation
        changes: dict[str, Feature] = {}
        if layout.has_object_classes:
            classes = list(map(ObjectClass, annotation.classes, annotation.names))
            changes |= self._remap_lists(frame.record, *layout.class_features, classes)
        if annotation.label is not None and (not layout.has_object_classes or layout.objects.same_classes):
            label_id = annotation.label if isinstance(annotation.label, int) else None
            label = ObjectClass(label_id, annotation.label_name)
            changes |= self._remap_lists(frame.record, layout.label.feature, layout.label.text, [label])
        return frame.merged(changes)

    def _remap_lists(
        self, record: Record, id_feature: str | None, text_feature: str | None, classes: list[ObjectClass]
    ) -> dict[str, Feature]:
        """New values for the two features that hold `classes`."""
        rule_at = {}
        for index, class_ in enumerate(classes):
            if (rule := self._find_rule(class_)) is not None:
                rule_at[index] = rule
        if not rule_at:
            return {}
        self.used_rules.update(rule_at.values())
        changes = {}
        for name in filter(None, (id_feature, text_feature)):
            feature = record.get(name)
            if not feature:
                continue
            values = feature.values.copy()
            for index, rule in rule_at.items():
                if index >= len(values):
                    break
                if feature.kind is Kind.BYTES:
                    values[index] = self._new_text(rule, classes[index], is_name=name != id_feature).encode()
                else:
                    values[index] = self._new_id(rule, classes[index])
            changes[name] = feature.with_values(values)
        return changes

    def _new_text(self, rule: str, old: ObjectClass, is_name: bool) -> str:
        """What to store in a feature of text. A name that stands beside an id stays a name."""
        wants_name = self._targets[rule].name or (is_name and old.id is not None)
        new_name = self.remap(old).name
        return new_name if wants_name and new_name else self._rules[rule]

    def _new_id(self, rule: str, old: ObjectClass) -> int:
        """What to store in a feature of numbers."""
        wanted = self._rules[rule]
        new_id = self.remap(old).id
        is_merge = len(self._sources[wanted]) > 1
        if new_id is None or (is_merge and self._targets[rule].id is None):
            raise CuratorError(
                f"The class “{wanted}” has no id. Give its id, or a label map.", remedy=Remedy.LABEL_MAP
            )
        return new_id

    def _find_rule(self, old: ObjectClass) -> str | None:
        """The key of the rule for a class. A rule for its id comes before one for its name."""
        for part in (old.id, old.name):
            if part is not None and str(part) in self._rules:
                return str(part)
        return None

    def _resolve_target(self, new: str) -> ObjectClass:
        """The class that a rule's right side names. A new name takes the lowest id that it replaces."""
        if _ID.fullmatch(new):
            name = self._table.names.get(int(new))
            destination = self._rules.get(new, self._rules.get(name or "", new))
            moves_away = destination not in (new, name)  # Then it takes its name with it.
            return ObjectClass(int(new), None if moves_away else name)
        if (known := self._table.find(new)) is not None:
            return known
        old_ids = [int(old) if _ID.fullmatch(old) else self._table.id_of(old) for old in self._sources[new]]
        return ObjectClass(min((id_ for id_ in old_ids if id_ is not None), default=None), new)
