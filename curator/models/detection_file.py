"""Writing what a detector found as COCO results."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from curator.arrays import Ints
from curator.document.query import Query
from curator.errors import CuratorError, Remedy, explaining
from curator.object_class import ObjectClass
from curator.predictions.features import file_names, source_ids
from curator.predictions.formats import SEEN_KEY
from curator.predictions.predictions import Predictions
from curator.save.staging import Staging

ImageIds = Mapping[int, int | str]
_ONLY_CLASS = 1


def image_ids(query: Query, numbers: Ints) -> ImageIds:
    """Give each of these records its `image_id`: its own id, or else its file name, or else its number."""
    ids = source_ids(query.current(), query.snapshot)
    names = file_names(query.current(), query.snapshot)
    if not any(ids) and not any(names):
        return {number: number for number in numbers.tolist()}
    for texts in (ids, names):
        own = {number: text for number in numbers.tolist() if (text := texts[number])}
        if len(set(own.values())) == len(numbers):
            return {number: _as_id(text) for number, text in own.items()}
    raise CuratorError(
        "COCO results name each image, but these records' ids and file names repeat or are missing. "
        "Take one split at a time."
    )


def write_detections(path: Path, predictions: Predictions, ids: ImageIds, is_partial: bool) -> None:
    """Write the file whole, or not at all. If only some records were seen, the last result lists them."""
    with Staging() as staging, explaining(f"write {path}"):
        with staging.path_for(path).open("w", encoding="utf-8") as file:
            file.write("[")
            for at, result in enumerate(_results(predictions, ids)):
                if is_partial and at == len(predictions.detections) - 1:
                    result[SEEN_KEY] = [ids[number] for number in predictions.covered.tolist()]
                file.write(f"{',' if at else ''}\n{json.dumps(result)}")
            file.write("\n]\n")
        staging.commit()


def _results(predictions: Predictions, ids: ImageIds) -> Iterator[dict[str, object]]:
    categories = [_category_id(each) for each in predictions.classes]
    found = predictions.detections
    for row in range(len(found)):
        left, top, right, bottom = found.corners[row].tolist()
        yield {
            "image_id": ids[found.records[row]],
            "category_id": categories[found.classes[row]],
            "bbox": [round(value, 2) for value in (left, top, right - left, bottom - top)],
            "score": float(found.scores[row]),
        }


def _category_id(class_: ObjectClass) -> int:
    if class_.id is None and class_.name is not None:
        raise CuratorError(
            f"COCO results need class ids, and “{class_.name}” has none. Give a label map.",
            remedy=Remedy.LABEL_MAP,
        )
    return _ONLY_CLASS if class_.id is None else class_.id


def _as_id(text: str) -> int | str:
    is_number = text.isdecimal() and len(text) < 16 and str(int(text)) == text
    return int(text) if is_number else text
