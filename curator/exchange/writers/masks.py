"""Mask files: a folder of class masks beside one of images, and what Pascal VOC's masks share with it."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from curator.arrays import Array
from curator.exchange.losses import Losses
from curator.exchange.mask_files import IGNORE, grey_png, voc_png
from curator.exchange.vocabulary import LABEL_MAP
from curator.exchange.writers.file_names import FileNames
from curator.exchange.writers.pictures import PictureFormat, extract_pictures, write_file
from curator.exchange.writers.set_format import Splits
from curator.geometry import Instance, Mask, Size
from curator.layouts import Frame, Layout, Undecodable
from curator.layouts.label_maps import label_map_text
from curator.layouts.shapes.mask_forms import MaskForm, form_of
from curator.layouts.shapes.masks import mask_plane, stored_masks


class MaskFolders(PictureFormat):
    title = "Images with class masks"
    holds_objects = False
    holds_label = False
    holds_class_masks = True

    def _write(self, out: Path, splits: Splits, layout: Layout, losses: Losses) -> None:
        for split, items in splits.items():
            for picture in extract_pictures(items, FileNames(), losses):
                picture.save(out / "images" / (split or ""))
                if data := class_mask_file(picture.frame, grey_png, losses):
                    write_file(out / "masks" / (split or "") / f"{picture.stem}.png", data)
                else:
                    losses.add("Images that have no class mask were written without one")
        if layout.class_names:
            write_file(out / LABEL_MAP, label_map_text(layout.class_names).encode())


def class_mask_file(frame: Frame, encode: Callable[[Array], bytes], losses: Losses) -> bytes | None:
    """Encode a record's class mask at its image's size, if it has one."""
    spec = frame.layout.masks
    feature = frame.record.get(spec.classes or "")
    if not feature:
        return None
    size = frame.annotation.size
    try:
        mask = stored_masks(feature, size)[0]
        if form_of(mask) is MaskForm.COLOURS and isinstance(mask.content, bytes):
            losses.add("Class masks in colours whose classes are not known were written as they are")
            return mask.content
        if mask.shape[:2] != size[::-1]:
            losses.add("Class masks were stretched to their images' size")
        if spec.ignore != IGNORE:
            losses.add(f"The ignore value stayed {spec.ignore}, which the set cannot state")
        return encode(mask_plane(mask, size))
    except Undecodable:
        losses.add("Class masks that cannot be read, or that a PNG cannot hold, were left out")
        return None


def object_mask_file(instances: Sequence[Instance], size: Size, losses: Losses) -> bytes | None:
    """Encode the objects' masks as one, in which each has its position from 1. None if none has a mask."""
    masks = {number: mask for number, each in enumerate(instances, 1) if (mask := each.shape(Mask))}
    if not masks:
        return None
    plane = np.zeros(size[::-1], np.uint8)
    for number, mask in masks.items():
        if number >= IGNORE:
            losses.add(f"The masks of objects after an image's first {IGNORE - 1} were left out")
            break
        inside = mask.in_image(size)
        if plane[inside].any():
            losses.add("Where masks overlap, the later object took the pixels")
        plane[inside] = number
    return voc_png(plane)
