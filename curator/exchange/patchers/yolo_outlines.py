"""The outlines and rotated boxes on YOLO's lines: which edits they can hold, and their numbers."""

from dataclasses import replace

from curator.arrays import Floats
from curator.errors import CannotHold
from curator.exchange.changes import EntryChange, ObjectChange
from curator.exchange.entries import ImageEntry
from curator.exchange.patchers.patcher import outline_error
from curator.exchange.readers.yolo_lines import LineKind
from curator.exchange.regions import box_fits_region
from curator.geometry import NOUNS, Instance, Polygon, RotatedBox, Shape
from curator.geometry.bridging import bridged
from curator.geometry.conversions import outline_of

_KINDS: dict[str | None, type[Shape]] = {LineKind.OUTLINE: Polygon, LineKind.ROTATED: RotatedBox}
_TOLERANCE = 1e-5


def fit_to_lines(change: EntryChange, line_kind: str | None) -> list[str]:
    """Make an image's changed objects what their lines will hold. Returns warnings of what that alters."""
    entry = change.entry
    changed = [*(each.new for each in change.edited), *change.added]
    drawn = next((type(instance.region) for instance in changed if instance.region), None)
    kind = _KINDS.get(line_kind) or drawn
    if kind is None:
        return []
    if line_kind not in (None, *_KINDS):
        raise CannotHold(
            f"This set's lines hold more than a box already, so {entry.name} can have no {NOUNS[kind]}."
        )
    warnings = []
    if any(isinstance(each.region, Polygon) and len(each.region.parts) > 1 for each in changed):
        warnings.append(
            f"A line holds one ring, so parts in {entry.name} were joined by bridges of no width."
        )
    if drawn and (boxes := _untouched_boxes(change)):
        change.edited += [replace(each, new=_fitted(each.new, kind, entry)) for each in boxes]
        warnings.append(
            f"Ultralytics misreads a file that mixes them, so boxes in {entry.name} became outlines."
        )
    change.edited = [
        replace(each, new=_fitted(each.new, kind, entry)) if drawn or each.old.region else each
        for each in change.edited
    ]
    if drawn or line_kind:
        is_among_boxes = (
            not drawn and bool(entry.instances) and not any(each.region for each in entry.instances)
        )
        change.added = [each if is_among_boxes else _fitted(each, kind, entry) for each in change.added]
    return warnings


def ring_of(instance: Instance) -> Floats | None:
    """Return the vertices on an object's line, unless that holds a box."""
    return outline_of(instance.region).vertices if instance.region else None


def _untouched_boxes(change: EntryChange) -> list[ObjectChange]:
    touched = {*change.deleted, *(each.place for each in change.edited)}
    placed = zip(change.entry.object_places, change.entry.instances, strict=True)
    return [ObjectChange(at, each, each) for at, each in placed if at not in touched and each.region is None]


def _fitted(instance: Instance, kind: type[Shape], entry: ImageEntry) -> Instance:
    """Give an object one ring of the set's kind. A bare box becomes its own outline."""
    assert instance.box is not None
    other = RotatedBox if kind is Polygon else Polygon
    if instance.shape(other):
        raise CannotHold(f"Each line of this set is a {NOUNS[kind]}, but {entry.name} has a {NOUNS[other]}.")
    if instance.region and not box_fits_region(instance, _TOLERANCE):
        raise outline_error(entry)
    outline = outline_of(instance.region or instance.box)
    if not outline.rings:
        raise CannotHold(f"An outline in {entry.name} has fewer than three vertices.")
    ring = bridged(outline)
    return instance.with_shape(Polygon.of(ring) if kind is Polygon else RotatedBox.of(ring))
