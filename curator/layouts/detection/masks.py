"""Which features are masks, and whether they mark classes or objects."""

from curator.layouts.detection.sample import Sample, is_mask_name
from curator.layouts.frames import Frame
from curator.layouts.image import pixels
from curator.layouts.image.pixels import Undecodable
from curator.layouts.layout import Layout, MaskSpec
from curator.layouts.shapes.masks import stored_masks
from curator.layouts.specs import CLASS_MASK, OBJECT_PREFIX, standard_masks
from curator.text import first_few

_SMALLEST_AREA = 17
_FRAMES = 16


def find_masks(sample: Sample, layout: Layout) -> MaskSpec:
    """Find the features that hold class and instance masks.

    `layout` has its image and boxes, and the masks that its template expects.
    """
    names = [name for name in sample.kinds if name != layout.image.feature and is_mask_name(name)]
    names = [name for name in names if not sample.lengths(name) <= {1} or name not in sample.numeric]
    frames = sample.frames(layout) if names else []
    counts = {name: _count_masks(frames, name) for name in names}
    counts = {name: found for name, found in counts.items() if found}
    instances = _find_instance_masks(sample, layout, counts)
    classes = _find_class_mask(sample, [name for name in counts if name != instances])
    classes = classes if layout.has_image else None
    for name in filter(None, (classes, instances)):
        sample.note(f"“{name}” is taken as a mask, by its name and content.")
    if (classes or instances) and (copies := [name for name in counts if name not in (classes, instances)]):
        sample.note(f"Painting a mask does not change {first_few([f'“{name}”' for name in copies])}.")
    first = sample.first_values(instances) if instances else []
    is_raw = bool(first) and not pixels.format_of(first[0])
    return MaskSpec(classes, instances, raw=is_raw, panoptic=bool(classes) and _is_panoptic(sample))


def _is_panoptic(sample: Sample) -> bool:
    """Whether the records are Model Garden's panoptic ones, or DeepLab2's."""
    is_deeplab2 = sample.text("image/segmentation/class/format") == "raw"
    return is_deeplab2 or "image/panoptic/category_mask" in sample.kinds


def _find_instance_masks(
    sample: Sample, layout: Layout, counts: dict[str, list[tuple[int, int]]]
) -> str | None:
    """Prefer the usual feature, even where no record has a mask in it yet."""
    if sample.if_present(layout.masks.instances):
        return layout.masks.instances
    usual = standard_masks(layout.objects.prefix or OBJECT_PREFIX)
    if layout.vector_codecs and usual in sample.kinds and (usual in counts or not sample.features(usual)):
        return usual
    return next((name for name, found in counts.items() if _follow_objects(layout, name, found)), None)


def _find_class_mask(sample: Sample, candidates: list[str]) -> str | None:
    """Prefer DeepLab's feature, even where no record has a mask in it yet."""
    if CLASS_MASK in candidates or (CLASS_MASK in sample.kinds and not sample.features(CLASS_MASK)):
        return CLASS_MASK
    return next(iter(candidates), None)


def _count_masks(frames: list[Frame], name: str) -> list[tuple[int, int]]:
    """For some frames whose feature reads as masks, the number of masks and of objects."""
    counts = []
    for frame in [frame for frame in frames if frame.record.get(name)][:_FRAMES]:
        size = frame.image.size
        if size is None or size[0] * size[1] < _SMALLEST_AREA:
            continue
        try:
            masks = stored_masks(frame.record[name], size)
            if masks[0].shape:
                counts.append((len(masks), len(frame.annotation)))
        except Undecodable:
            continue
    return counts


def _follow_objects(layout: Layout, name: str, counts: list[tuple[int, int]]) -> bool:
    if layout.objects.prefix and name.startswith(layout.objects.prefix):
        return True
    return all(masks == boxes for masks, boxes in counts) and any(masks > 1 for masks, _ in counts)
