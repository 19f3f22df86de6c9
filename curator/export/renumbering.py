"""Class ids without gaps, counted from the first that the target uses."""

from curator.document.query import Query
from curator.export.transforms import RewriteSpec
from curator.layouts.background import is_background
from curator.layouts.class_remapping import ClassRemapping
from curator.object_class import ObjectClass


def find_new_ids(query: Query, spec: RewriteSpec) -> dict[int, int]:
    """Give a new id, in the old order, to each class that is listed or used after remapping."""
    layout = spec.layout
    remapping = ClassRemapping(layout, spec.plan.remap_classes)
    used = query.counts("box.label" if layout.has_box_classes else "label")
    old_ids = [id_ for id_ in (*layout.class_names, *used) if isinstance(id_, int)]
    remapped = (remapping.remap(ObjectClass(id_, layout.class_names.get(id_))).id for id_ in old_ids)
    ids = {id_ for id_ in remapped if id_ is not None}
    has_background = layout.has_box_classes and 0 not in used and is_background(layout.class_names.get(0))
    if has_background:
        ids.discard(0)
    return {id_: new for new, id_ in enumerate(sorted(ids), _first_id(spec))}


def _first_id(spec: RewriteSpec) -> int:
    """Return 0 where ids are positions in a list, and 1 where 0 is the background of the objects."""
    if spec.plan.format in ("yolo", "yolo-seg", "yolo-obb", "folders"):
        return 0
    return 1 if spec.layout.has_box_classes and (spec.target or spec.layout).has_box_classes else 0
