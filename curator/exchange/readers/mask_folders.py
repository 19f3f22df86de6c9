"""Images with a mask for each: in a parallel folder, as Pascal VOC's are without XML, or beside them."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from curator.exchange.entries import AnnotationSet, ImageEntry
from curator.exchange.lines import split_lines
from curator.exchange.mask_files import IGNORE, VOC_CLASSES, VOC_OBJECTS, MaskFile, numbers_in
from curator.exchange.readers.reader import SetReader
from curator.exchange.readers.voc_masks import add_objects, root_of
from curator.exchange.survey import Survey
from curator.layouts import Undecodable

_IMAGE_FOLDER = re.compile(r"(jpeg)?images?|imgs?|img_dir", re.IGNORECASE)
_MASK_FOLDERS = (VOC_CLASSES, "masks", "mask", "annotations", "ann_dir", "labels", "gt", "segmentations")
_MARK = "_mask"
"""May end a mask's stem, and must if the mask lies beside its image."""
_LEVELS_UP = 3
_MASKS_GLANCED_AT = 5


def pair_images(files: Sequence[Path], survey: Survey) -> list[ImageEntry]:
    """Make an entry of each image that has a place for masks. There are none unless most masks pair up."""
    parallel = cache(lambda folder, names: _parallel_folder(folder, names, survey))
    marked = Counter(path.parent for path in files if path.stem.endswith(_MARK))
    entries = []
    for image in survey.progress.over(files):
        classes = parallel(image.parent, _MASK_FOLDERS) or (image.parent if marked[image.parent] else None)
        objects = parallel(image.parent, (VOC_OBJECTS,))
        if (classes or objects) and not image.stem.endswith(_MARK):
            entry = ImageEntry(image, image.name)
            if classes:
                entry.class_mask = _find_mask(classes, image, bool(marked[classes]), survey)
            if objects:
                entry.object_mask = MaskFile.named(objects, image.stem, survey)
            entries.append(entry)
    found = {file.path for entry in entries for file in entry.mask_files}
    folders = {path.parent for path in found}
    images = {entry.image for entry in entries}
    count = sum(path.parent in folders and path not in images for path in files)
    are_beside = any(isinstance(image, Path) and image.parent in folders for image in images)
    is_paired = 2 * len(found) > count and (not are_beside or 2 * len(found) > len(entries))
    return entries if is_paired else []


def _parallel_folder(folder: Path, names: Sequence[str], survey: Survey) -> Path | None:
    """Find, for example, `masks/train` for `images/train`, or `train/masks` for `train/images`."""
    for above in [folder, *folder.parents][:_LEVELS_UP]:
        if _IMAGE_FOLDER.fullmatch(above.name):
            rest = folder.relative_to(above).parts
            places = filter(None, (survey.child(above.parent, name, *rest) for name in names))
            return next((place for place in places if survey.listing(place).images), None)
    return None


def _find_mask(folder: Path, image: Path, is_marked: bool, survey: Survey) -> MaskFile:
    is_plain = folder != image.parent and (not is_marked or image.stem in survey.listing(folder).images)
    return MaskFile.named(folder, image.stem if is_plain else image.stem + _MARK, survey)


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    entries = pair_images(files, survey)
    root = root_of(entries[0]) or next(iter(survey.folders), files[0].parent)
    names = survey.class_names(root, first=0, levels=1)
    splits = _listed_splits(root, survey)
    for entry in survey.progress.over(entries):
        entry.split = splits.get(Path(entry.name).stem)
        if not entry.mask_files:
            survey.note("Images without a mask were kept so", entry.name)
        add_objects(entry, names, survey)
    if _look_binary(entries):
        survey.note("The first masks hold only 0 and 255, and 255 means “ignore” unless the layout says not")
    return AnnotationSet(entries, names, has_only_class_masks=not any(each.object_mask for each in entries))


def _listed_splits(root: Path, survey: Survey) -> dict[str, str]:
    """Read the split of each stem from Pascal VOC's lists."""
    splits: dict[str, str] = {}
    for split in ("train", "val", "test"):
        if path := survey.child(root, "ImageSets", "Segmentation", f"{split}.txt"):
            splits |= {line.words[0]: split for line in split_lines(survey.text(path))}
    return splits


def _look_binary(entries: Sequence[ImageEntry]) -> bool:
    files = [entry.class_mask for entry in entries[:_MASKS_GLANCED_AT] if entry.class_mask]
    try:
        values = {value for file in files if file.exists for value in np.unique(numbers_in(file)).tolist()}
    except Undecodable:
        return False
    return values == {0, IGNORE}


READER = SetReader("Images with masks", lambda _: False, _read)
"""No one file shows this format. `pair_images` tells it from a folder's images."""
