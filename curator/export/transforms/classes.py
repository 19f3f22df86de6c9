"""Remapping and renumbering classes. Each class's skeleton follows it."""

from dataclasses import replace

from curator.export.transforms.class_masks import remapped_class_mask
from curator.export.transforms.rewrite_spec import RewriteSpec
from curator.export.transforms.working_record import WorkingRecord
from curator.layouts import Layout
from curator.layouts.class_remapping import ClassRemapping
from curator.layouts.label_maps import with_class_names
from curator.object_class import ObjectClass


class ClassChanges:
    """Applies a plan's changes of class to records."""

    def __init__(self, spec: RewriteSpec) -> None:
        self.layout = spec.layout
        """The layout that reads the changed records."""
        self._steps: list[tuple[ClassRemapping, Layout]] = []
        remapping = ClassRemapping(spec.layout, spec.plan.remap_classes)
        self._asked = remapping
        """The plan's own rules, which may merge classes. Renumbering may not."""
        self.used_rules = remapping.used_rules
        if spec.plan.remap_classes:
            self._add_step(remapping)
        if spec.new_ids:
            names = {id_: name for id_, name in self.layout.class_names.items() if id_ in spec.new_ids}
            rules = {str(old): str(new) for old, new in spec.new_ids.items()}
            self._add_step(ClassRemapping(with_class_names(self.layout, names), rules))

    def apply(self, working: WorkingRecord) -> WorkingRecord:
        for remapping, layout in self._steps:
            mask = remapped_class_mask(working.frame, remapping, may_merge=remapping is self._asked)
            working = replace(working.patched({**remapping.changes(working.frame), **mask}), layout=layout)
        return working

    def _add_step(self, remapping: ClassRemapping) -> None:
        old_names = self.layout.class_names
        layout = with_class_names(self.layout, remapping.names)
        if layout.landmarks and layout.landmarks.stated:
            stated = []
            for skeleton in layout.landmarks.stated:
                ids = (remapping.remap(ObjectClass(id_, old_names.get(id_))).id for id_ in skeleton.classes)
                stated.append(replace(skeleton, classes=tuple(id_ for id_ in ids if id_ is not None)))
            layout = replace(layout, landmarks=replace(layout.landmarks, stated=tuple(stated)))
        self.layout = layout
        self._steps.append((remapping, layout))
