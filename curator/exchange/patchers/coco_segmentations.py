"""Saving an object's polygon or mask into a COCO annotation, in the form that it has there."""

from curator.errors import CannotHold
from curator.exchange.patchers.json_vertices import respell, set_numbers
from curator.exchange.photos import Photo
from curator.exchange.segmentations import run_length_fields
from curator.geometry import Instance, Mask, Polygon
from curator.geometry.polygon import FEWEST_VERTICES
from curator.text_patches.json_text import Node, Verbatim, number_style
from curator.text_patches.numbers import PIXEL_DECIMALS, NumberStyle


def new_segmentation(instance: Instance, photo: Photo, style: NumberStyle) -> object:
    """Make the `segmentation` of an object. As in COCO itself, only a crowd's runs are a plain list."""
    _require_storable(instance, photo)
    if mask := instance.shape(Mask):
        return run_length_fields(mask, photo.annotated_size, not instance.attributes.get("is_crowd"))
    polygon = instance.shape(Polygon) or Polygon()
    return [respell([], part.ravel().tolist(), style) for part in polygon.parts]


def edit_segmentation(row: Node, old: Instance, new: Instance, photo: Photo) -> dict[str, object]:
    """Change an annotation's polygon or mask. If it must be set whole, return that member."""
    _require_storable(new, photo)
    polygon = new.shape(Polygon)
    mask = new.shape(Mask)
    if polygon and old.shape(Polygon):
        _edit_polygon(row["segmentation"], polygon)
    elif mask and old.shape(Mask):
        node = row["segmentation"]
        fields = run_length_fields(mask, photo.annotated_size, isinstance(node["counts"].value, str))
        node.update({key: value for key, value in fields.items() if node[key].value != value})
    else:
        style = number_style(row["bbox"].children if "bbox" in row.members else [], PIXEL_DECIMALS)
        return {"segmentation": new_segmentation(new, photo, style)}
    return {}


def _edit_polygon(node: Node, polygon: Polygon) -> None:
    parts = [part for part in node.children if part.children]
    numbers = [number for part in parts for number in part.children]
    style = number_style(numbers, PIXEL_DECIMALS)
    rings = [ring.ravel().tolist() for ring in polygon.parts]
    if len(parts) != len(rings):
        texts = [(part.value, Verbatim(part.text)) for part in parts]
        kept = [next((text for values, text in texts if values == ring), None) for ring in rings]
        node.set([text or respell(numbers, ring, style) for text, ring in zip(kept, rings, strict=True)])
        return
    for part, ring in zip(parts, rings, strict=True):
        words = respell([*numbers, *part.children], ring, style)
        if len(words) == len(part.children):
            set_numbers(part.children, words)
        else:
            part.set(words)


def _require_storable(instance: Instance, photo: Photo) -> None:
    polygon = instance.shape(Polygon)
    name = photo.entry.name
    if polygon and instance.shape(Mask):
        raise CannotHold(f"An object of {name} has both a polygon and a mask, and COCO has a place for one.")
    if polygon and len(polygon.parts[0]) < FEWEST_VERTICES:
        raise CannotHold(f"A polygon of {name} has fewer than three vertices, which pycocotools cannot read.")
