"""The parts of labelme's files that records do not hold."""

from collections.abc import Iterator

from curator.exchange.carriers.carrier import Originals, annotation_files
from curator.schema import parse_json
from curator.text import decode_text

_READ = {"version", "flags", "shapes", "imagePath", "imageData", "imageHeight", "imageWidth"}
_READ_IN_SHAPES = {"label", "points", "group_id", "shape_type", "flags", "mask"}


def list_unread(originals: Originals) -> Iterator[str]:
    """Name the keys that reading passes over without a note."""
    for path in annotation_files(originals.source):
        data = parse_json(decode_text(originals.read(path)).text)
        yield from (key for key, value in data.items() if value and key not in _READ)
        for shape in data["shapes"]:
            yield from (
                f"shapes/{key}" for key, value in shape.items() if value and key not in _READ_IN_SHAPES
            )
