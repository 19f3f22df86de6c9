"""Carrying COCO's rows whole: outlines, ids, licences and any other keys."""

import itertools
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from curator.exchange.carriers.carrier import Carrier, Originals, Written, WrittenSplits, annotation_files
from curator.exchange.lines import parse_number
from curator.exchange.losses import Losses
from curator.exchange.vocabulary import class_name
from curator.schema import parse_json
from curator.text import decode_text

Row = dict[str, Any]

_LISTS = ("images", "annotations", "categories")
_OF_SKELETON = ("keypoints", "skeleton", "flip_idx")
_READ = {
    "images": {"id", "file_name", "width", "height"},
    "categories": {"id", "name", *_OF_SKELETON},
}


class _Original:
    """One of the set's files."""

    def __init__(self, path: Path, originals: Originals) -> None:
        self.data: Row = parse_json(decode_text(originals.read(path)).text)
        self.categories: list[Row] = self.data.get("categories") or []
        self.annotations: dict[str, list[Row]] = defaultdict(list)
        """By the id of their image."""
        for row in self.data.get("annotations") or ():
            self.annotations[str(row["image_id"])].append(row)


def _carry(out: Path, splits: WrittenSplits, originals: Originals, losses: Losses) -> None:
    files = {path: _Original(path, originals) for path in annotation_files(originals.source)}
    categories = _join_categories(list(files.values()))
    for split, images in splits.items():
        path = out / (f"annotations/{split}.json" if split else "annotations.json")
        plain = json.loads(path.read_text("ascii"))
        own = [files[each] for each in dict.fromkeys(image.entry.file for image in images) if each]
        data = {key: value for key, value in plain.items() if key not in _LISTS} | _other_keys(own, losses)
        data["images"], data["annotations"] = _rows(images, plain["images"], files, losses)
        data["categories"] = _complete_categories(categories, plain["categories"])
        path.write_text(_spell(data), "ascii", newline="\n")


def _join_categories(files: Sequence[_Original]) -> list[Row]:
    """Match the files' categories by name, and give their annotations the ids of the joint list."""
    joined = list(files[0].categories)
    for file in files[1:]:
        by_name = {class_name(row.get("name")): row for row in joined}
        new_ids = {}
        for row in file.categories:
            if row in joined:
                continue
            match = by_name.get(class_name(row.get("name")))
            if match is None:
                match = dict(row)
                joined.append(match)
                _make_ids_distinct(joined)
            new_ids[str(row.get("id"))] = match["id"]
        for row in itertools.chain.from_iterable(file.annotations.values()):
            if str(row.get("category_id")) in new_ids:
                row["category_id"] = new_ids[str(row["category_id"])]
    return joined


def _complete_categories(own: Sequence[Row], plain: Sequence[Row]) -> list[Row]:
    """Add the classes that the set does not list, and the points that the user has named or added."""
    by_name = {row["name"]: row for row in plain}
    rows = []
    for row in own:
        written = by_name.pop(class_name(row.get("name")), {})
        points = row.get("keypoints")
        new_points = written.get("keypoints", ())
        is_renamed = new_points != points and (not points or len(points) == len(new_points))
        rows.append(row | {key: written[key] for key in _OF_SKELETON if key in written and is_renamed})
    listed = {str(row.get("id")) for row in own}
    return rows + [row for row in by_name.values() if str(row["id"]) not in listed]


def _other_keys(files: Sequence[_Original], losses: Losses) -> Row:
    """Gather what the files have beside their three lists. Other lists, such as licences, are joined."""
    joined: Row = {}
    for file in files:
        for key, value in file.data.items():
            if key in _LISTS or joined.setdefault(key, value) == value:
                continue
            if isinstance(value, list) and isinstance(joined[key], list):
                joined[key] = joined[key] + [each for each in value if each not in joined[key]]
            else:
                losses.add_record([f"Files that were joined differ in “{key}”, and the first one's was kept"])
    return joined


def _rows(
    images: Sequence[Written], plain_rows: Sequence[Row], files: dict[Path, _Original], losses: Losses
) -> tuple[list[Row], list[Row]]:
    """List the rows of some images, with the names of their new files, and those of their annotations."""
    image_rows = []
    own_rows = []
    for image, plain in zip(images, plain_rows, strict=True):
        assert image.entry.file is not None
        file = files[image.entry.file]
        row = file.data["images"][image.entry.place]
        lacking = {key: value for key, value in plain.items() if not row.get(key) and key != "id"}
        image_rows.append(row | lacking | {"file_name": plain["file_name"]})
        own_rows.append(file.annotations[str(row["id"])])
    for _ in range(_make_ids_distinct(image_rows)):
        losses.add_record(["Images of different files that had one id were given new ones"])
    annotations = [
        _completed(row) | {"image_id": image_row["id"]}
        for image_row, rows in zip(image_rows, own_rows, strict=True)
        for row in rows
    ]
    _make_ids_distinct(annotations)
    return image_rows, annotations


def _completed(row: Row) -> Row:
    """Add the keys without which pycocotools cannot evaluate a box."""
    if not row.get("bbox"):
        return row
    width, height = map(parse_number, row["bbox"][2:])
    return row | {key: value for key, value in (("area", width * height), ("iscrowd", 0)) if key not in row}


def _make_ids_distinct(rows: Sequence[Row]) -> int:
    """Give a free id to each row that has none, or that of an earlier one. Returns how many did."""
    taken = {str(row.get("id")) for row in rows}
    free = (id_ for id_ in itertools.count(1) if str(id_) not in taken)
    seen = {str(None)}
    count = 0
    for row in rows:
        if str(row.get("id")) in seen:
            row["id"] = next(free)
            count += 1
        seen.add(str(row["id"]))
    return count


def _spell(data: Row) -> str:
    """Write JSON with a row to a line, as the format's writer does."""
    members = []
    for key, value in data.items():
        text = "[\n" + ",\n".join(map(json.dumps, value)) + "\n]" if key in _LISTS else json.dumps(value)
        members.append(f"{json.dumps(key)}: {text}")
    return "{" + ",\n".join(members) + "}\n"


def _list_unread(originals: Originals) -> Iterator[str]:
    for path in annotation_files(originals.source):
        data = _Original(path, originals).data
        yield from (key for key, value in data.items() if value and key not in _LISTS)
        for name, read in _READ.items():
            for row in data.get(name) or ():
                yield from (f"{name}/{key}" for key, value in row.items() if value and key not in read)


_CARRIED_NOTES = (
    "Parts of annotations",
    "Segmentations",
    "with neither a box",
    "Edges that",
    "A flip_idx",
    "Names of more",
)
CARRIER = Carrier("coco", _carry, _list_unread, _CARRIED_NOTES)
