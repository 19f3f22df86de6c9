"""Turning objects' polygons into the masks that the Object Detection API trains on."""

from dataclasses import replace

from curator.errors import CuratorError, Remedy
from curator.export.transforms.working_record import WorkingRecord
from curator.geometry import Mask, Polygon
from curator.geometry.filling import fill
from curator.layouts import Editor, Frame, Undecodable
from curator.layouts.image import pixels
from curator.layouts.shapes.masks import MaskCodec
from curator.layouts.shapes.polygons import PolygonCodec
from curator.layouts.specs import OBJECT_PREFIX, standard_masks
from curator.messages import Feature


def require_fillable(frame: Frame) -> None:
    """Raise unless the image has a size that masks can have, and the vertices divide among the objects."""
    height, width = frame.image.shape[:2]
    if width * height > pixels.MAX_PIXELS:
        raise Undecodable(pixels.TOO_LARGE)
    spec = frame.layout.polygons
    if spec and PolygonCodec(spec).offsets(frame.record) is None:
        message = f"“{spec.features[0]}” cannot be divided among the objects. Correct the polygons' lists."
        raise CuratorError(message, remedy=Remedy.EDIT_FEATURE)


def with_polygons_filled(working: WorkingRecord) -> WorkingRecord:
    """Give every object a mask, with the pixels of its polygon and of any mask that it had."""
    layout = working.layout
    if layout.polygons is None:
        return working
    name = layout.masks.instances or standard_masks(layout.objects.prefix or OBJECT_PREFIX)
    with_masks = replace(layout, masks=replace(layout.masks, instances=name))
    working = replace(working, layout=with_masks)
    annotation = working.frame.annotation
    masks = [fill(each.shape(Polygon) or Polygon(), annotation.size) for each in annotation.instances]
    editor = Editor(working.frame)
    if working.frame.record.get(name):
        for index, mask in enumerate(masks):
            if mask.area():
                editor.place_shape(index, mask.united(annotation.shape(index, Mask) or Mask.empty()))
    else:
        editor.set(
            {name: Feature.of_bytes([])} | MaskCodec(with_masks.masks).encode(masks, annotation.context)
        )
    filled = working.patched(editor.changes).without(PolygonCodec(layout.polygons).features)
    return replace(filled, layout=replace(with_masks, polygons=None))
