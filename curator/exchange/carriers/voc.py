"""Carrying Pascal VOC's XML files whole. Only where they say that the image is changes."""

import re
from collections.abc import Iterator
from pathlib import Path

from curator.exchange.carriers.carrier import Carrier, Originals, WrittenSplits, annotation_files
from curator.exchange.losses import Losses
from curator.exchange.patchers.xml_text import Element, NewElement
from curator.exchange.source import SetSource
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import VOC_FLAGS
from curator.text_patches.text_patch import TextPatch

_LIST_OF_SPLIT = re.compile(r"ImageSets/Main/(train|val|test|trainval|default)\.txt", re.IGNORECASE)
_PLACE = ("folder", "filename")
_READ = {*_PLACE, "size", "object"}
_READ_IN_OBJECTS = {"name", "pose", "bndbox", "keypoints", *VOC_FLAGS}
_NOTED_IN_OBJECTS = {"part", "polygon", "robndbox"}


def _carry(out: Path, splits: WrittenSplits, originals: Originals, losses: Losses) -> None:
    for split, images in splits.items():
        stems = (out / "ImageSets" / "Main" / f"{split or 'default'}.txt").read_text("utf-8").split()
        for image, stem in zip(images, stems, strict=True):
            assert image.entry.file is not None
            path = out / "Annotations" / f"{stem}.xml"
            patch = TextPatch(image.entry.file, originals.read(image.entry.file))
            _take_place(Element.of(patch), Element.of(TextPatch(path, path.read_bytes())))
            path.write_bytes(patch.result())


def _take_place(root: Element, plain: Element) -> None:
    """Say where the image now is, and add its size if the file lacks that."""
    for tag in (*_PLACE, "size"):
        own = root.find(tag)
        new = plain.find(tag)
        assert new is not None
        if own and tag in _PLACE:
            own.set_text(new.value)
        elif not own and root.children:
            content = [NewElement(each.tag, each.value) for each in new.children] or new.value
            root.children[0].add_after(NewElement(tag, content), root)


def _find_obstacle(originals: Originals) -> str | None:
    """Masks number the objects that were read, so no other may stand among those."""
    for entry in originals.source.found.entries:
        if entry.object_mask and entry.object_places != list(range(len(entry.instances))):
            return f"the masks of {entry.name} would count its objects in another way"
    return None


def _list_unread(originals: Originals) -> Iterator[str]:
    known = _READ_IN_OBJECTS | _NOTED_IN_OBJECTS
    for path in annotation_files(originals.source):
        root = Element.of(TextPatch(path, originals.read(path)))
        yield from (each.tag for each in root.children if each.tag not in _READ and _says_something(each))
        for parent in root.find_all("object"):
            unread = (each for each in parent.children if each.tag not in known and _says_something(each))
            yield from (f"object/{each.tag}" for each in unread)


def _says_something(element: Element) -> bool:
    return (element.tag, element.text) != ("segmented", "0")


def _list_other_lists(source: SetSource) -> list[str]:
    """Name the lists in ImageSets, but for those of the splits."""
    survey = Survey()
    roots = dict.fromkeys(path.parent.parent for path in annotation_files(source))
    folders = filter(None, (survey.child(root, "ImageSets") for root in roots))
    names = (path.relative_to(top.parent).as_posix() for top in folders for path in survey.walk(top, depth=1))
    return [name for name in names if not _LIST_OF_SPLIT.fullmatch(name)]


_CARRIED_NOTES = ("” elements were left out", "Objects without a “bndbox”")
CARRIER = Carrier("voc", _carry, _list_unread, _CARRIED_NOTES, _find_obstacle, _list_other_lists)
