"""TensorFlow Datasets' `features.json`, old form and new. The classes that it names are never imported."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from curator.errors import CuratorError, naming
from curator.schema import parse_json
from curator.text import read_text

_MAX_BYTES = 16 << 20
_OLD_KINDS = {
    "FeaturesDict": "featuresDict",
    "Sequence": "sequence",
    "Dataset": "sequence",
    "Image": "image",
    "LabeledImage": "image",
    "Video": "video",
    "Tensor": "tensor",
    "ClassLabel": "classLabel",
    "BBoxFeature": "boundingBox",
}


@dataclass(frozen=True)
class Leaf:
    """One feature of the records, as the file describes it."""

    path: tuple[str, ...]
    kind: str
    """The new form's word, such as "image", "tensor", "classLabel" or "boundingBox"."""
    sequence: str | None
    """The name of the sequence that it is part of."""
    shape: tuple[int | None, ...]
    dtype: str
    encoding: str
    box_format: str
    """Empty if the file states none."""
    class_count: int = 0
    """Of a class label. 0 if the file does not say."""

    @property
    def name(self) -> str:
        return "/".join(self.path)

    def class_names(self, folder: Path) -> dict[int, str]:
        """Read its label file, in which ids count from 0."""
        path = folder / ("-".join(part.replace("/", ".") for part in self.path) + ".labels.txt")
        lines = read_text(path, _MAX_BYTES).split("\n") if path.is_file() else []
        return dict(enumerate(filter(None, map(str.strip, lines))))


def read_leaves(path: Path) -> list[Leaf]:
    """Read a `features.json` as a flat list of features."""
    text = read_text(path, _MAX_BYTES)
    with naming(path):
        description = parse_json(text)
    try:
        return list(_leaves(description, (), None))
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
        raise CuratorError(f"{path} is not a TensorFlow Datasets description of features.") from error


def _leaves(node: Any, path: tuple[str, ...], sequence: str | None) -> Iterator[Leaf]:
    kind, content = _kind_and_settings(node)
    if kind == "featuresDict":
        is_old = "type" in node and "proto_cls" not in node
        for name, child in (content if is_old else content.get("features", {})).items():
            yield from _leaves(child, (*path, name), sequence)
    elif kind == "sequence":
        yield from _leaves(content["feature"], path, sequence or "/".join(path))
    else:
        shape = content.get("shape") or []
        sizes = shape.get("dimensions", []) if isinstance(shape, dict) else shape
        yield Leaf(
            path,
            kind,
            sequence,
            tuple(None if size is None or int(size) < 1 else int(size) for size in sizes),
            str(content.get("dtype", "")),
            str(content.get("encoding") or "none").lower(),
            str(content.get("bboxFormat") or content.get("bbox_format") or ""),
            class_count=int(content.get("numClasses") or content.get("num_classes") or 0),
        )


def _kind_and_settings(node: Any) -> tuple[str, Any]:
    """A node's kind and settings."""
    if "type" in node:
        return _OLD_KINDS.get(node["type"].rpartition(".")[2], "other"), node.get("content") or {}
    return next(((key, value) for key, value in node.items() if isinstance(value, dict)), ("other", {}))
