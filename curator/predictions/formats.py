"""The forms that predictions come in: COCO results, YOLO text, and features of the records themselves."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from curator.arrays import Floats
from curator.dataset.columns import Columns, arrow
from curator.document import Snapshot
from curator.errors import CuratorError, explaining, naming, require_file
from curator.exchange.lines import parse_integer, parse_number, split_lines
from curator.exchange.readers.reader import FileHead, parsing_as
from curator.jobs import Progress
from curator.object_class import Label
from curator.predictions.features import feature_values
from curator.schema import parse_json
from curator.text import read_text

FEATURES = "image/detection"
SCORE_FEATURE = f"{FEATURES}/score"
SEEN_KEY = "curator_seen_v1"
"""In the last of COCO results: the ids of all the images that the model was run on, if it skipped any."""
_MAX_JSON_BYTES = 1 << 30
_YOLO_WORDS = 6
_FILES_SAMPLED = 20
_COCO_RESULTS = re.compile(r'\s*\[\s*\{(?=.*"image_id")(?=.*"(bbox|score)")', re.DOTALL)


@dataclass(frozen=True, eq=False)
class Listed:
    """Predictions as they were given, before they are fitted to a dataset."""

    form: Literal["coco", "yolo", "features"]
    images: Sequence[Label]
    """Each one's image: an id, a file's stem, or a record's number, as the form has it."""
    classes: Sequence[Label | None]
    corners: Floats
    """In pixels for COCO, and in fractions otherwise."""
    scores: Floats
    seen: Sequence[Label] = ()
    """All the images that the model was run on, if the file says."""


def read_coco(paths: Sequence[Path], progress: Progress) -> Listed:
    """Read COCO results from one file, or from several, as there is often one for each split."""
    parts = [_read_coco_file(path, share) for path, share in progress.parts(paths)]
    return Listed(
        "coco",
        [image for part in parts for image in part.images],
        [class_ for part in parts for class_ in part.classes],
        np.concatenate([part.corners for part in parts]),
        np.concatenate([part.scores for part in parts]),
        [image for part in parts for image in part.seen],
    )


def _read_coco_file(path: Path, progress: Progress) -> Listed:
    """Read a list of `image_id`, `category_id`, `bbox` and `score`, bare or as a COCO file's annotations."""
    require_file(path)
    text = read_text(path, _MAX_JSON_BYTES)
    with naming(path):
        data = parse_json(text)
    results = data.get("annotations") if isinstance(data, dict) else data
    if not isinstance(results, list):
        raise CuratorError(f"{path} is not a list of COCO results.")
    images: list[Label] = []
    classes = []
    rows = []
    for place, result in enumerate(progress.over(results)):
        try:
            images.append(_image_id(result["image_id"]))
            classes.append(parse_integer(result["category_id"]))
            rows.append(_coco_row(result))
        except Exception:
            with parsing_as(f"{path}, prediction {place + 1}", "a COCO result"):
                raise
    values = np.array(rows, float).reshape(-1, 5)
    return Listed("coco", images, classes, values[:, :4], values[:, 4], _seen_images(results, path))


def _seen_images(results: list[Any], path: Path) -> list[str]:
    """Gather the lists of all results, since those of several runs may have been joined."""
    lists = [result[SEEN_KEY] for result in results if SEEN_KEY in result]
    if not all(isinstance(each, list) for each in lists):
        raise CuratorError(f"{path}: “{SEEN_KEY}” is not a list of image ids.")
    return [_image_id(image) for each in lists for image in each]


def _image_id(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _coco_row(result: Any) -> list[float]:
    if not isinstance(result["bbox"], list) or len(result["bbox"]) != 4:
        raise CuratorError("“bbox” is not a list of x, y, width and height.")
    x, y, width, height = map(parse_number, result["bbox"])
    return [x, y, x + width, y + height, parse_number(result["score"])]


def read_yolo(paths: Sequence[Path], progress: Progress) -> Listed:
    """Read a text file for each image, with lines of class, centre, size and confidence."""
    files = _text_files(paths)
    if not files:
        raise CuratorError(f"{paths[0]} holds no text files of predictions.")
    images = []
    classes = []
    rows = []
    for path in progress.over(files):
        for line in split_lines(read_text(path)):
            with line.naming(path):
                if len(line.words) != _YOLO_WORDS:
                    raise CuratorError(
                        f"It has {len(line.words)} values, not a class, x, y, width, height and confidence. "
                        "Ultralytics writes the confidence with save_conf=True."
                    )
                classes.append(parse_integer(line.words[0]))
                x, y, width, height, score = line.numbers(1)
            images.append(path.stem)
            rows.append([x - width / 2, y - height / 2, x + width / 2, y + height / 2, score])
    values = np.array(rows, float).reshape(-1, 5)
    return Listed("yolo", images, classes, values[:, :4], values[:, 4])


def _text_files(paths: Sequence[Path]) -> list[Path]:
    files = []
    for path in paths:
        with explaining(f"read {path}"):
            folder = path / "labels" if (path / "labels").is_dir() else path
            files += sorted(folder.glob("*.[tT][xX][tT]")) if path.is_dir() else [path]
    return [each for each in files if each.name != "classes.txt" and not each.name.startswith("._")]


def read_features(columns: Columns, snapshot: Snapshot, progress: Progress) -> Listed:
    """Read the lists that the Object Detection API's inference adds to each record."""
    if SCORE_FEATURE not in columns.feature_counts:
        raise CuratorError(f"No record has the feature “{SCORE_FEATURE}”.")
    names = [SCORE_FEATURE, *(f"{FEATURES}/bbox/{side}" for side in ("xmin", "ymin", "xmax", "ymax"))]
    label = f"{FEATURES}/label"
    lists = {name: feature_values(columns, snapshot, name, progress) for name in [*names, label]}
    counts = lists[SCORE_FEATURE][1]
    for name, (values, lengths) in lists.items():
        if name != label and pa.types.is_string(values.type):
            raise CuratorError(f"“{name}” holds text, not numbers.")
        for number in np.flatnonzero(lengths != counts)[:1]:
            raise CuratorError(
                f"Record {number} has {counts[number]} of “{SCORE_FEATURE}” "
                f"but {lengths[number]} of “{name}”."
            )
    scores, *sides = (arrow.numbers(lists[name][0]).astype(float) for name in names)
    with naming(label):
        classes = [
            each if isinstance(each, str) else parse_integer(each) for each in lists[label][0].to_pylist()
        ]
    records = np.repeat(np.arange(len(counts)), counts).tolist()
    return Listed("features", records, classes, np.stack(sides, 1), scores.round(6))


def are_predictions(paths: Sequence[Path]) -> bool:
    """Tell from their first lines whether these are COCO results, or YOLO text with confidences."""
    if all(path.suffix.lower() == ".json" and path.is_file() for path in paths):
        return all(_COCO_RESULTS.match(FileHead(path).text) for path in paths)
    if not all(path.is_dir() or path.suffix.lower() == ".txt" for path in paths):
        return False
    lines = [line for path in _text_files(paths)[:_FILES_SAMPLED] for line in FileHead(path).lines[:3]]
    return bool(lines) and all(len(line.words) == _YOLO_WORDS and line.is_numeric for line in lines)
