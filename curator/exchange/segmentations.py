"""COCO's `segmentation`: polygons, or a mask as run lengths. Each is converted only when it is needed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from curator.errors import CuratorError
from curator.exchange.regions import LateShape
from curator.exchange.run_lengths import compress, mask_of_runs, read_runs, runs_of_mask
from curator.geometry import Mask, Polygon, Size
from curator.layouts import Undecodable


@dataclass(frozen=True, slots=True)
class Outline(LateShape):
    """A polygon as text. Converting the numbers would take as long as all the rest of reading a file."""

    kind = Polygon
    parts: tuple[bytes, ...]
    """Each is x, y, x, y and so on."""
    count: int

    @classmethod
    def of(cls, parts: list[Any]) -> "Outline | None":
        """Take lists of numbers, some of which are still bytes. None if they are no lists of pairs."""
        texts = []
        count = 0
        for part in parts:
            if type(part) is not list or len(part) % 2:
                return None
            try:
                text = b",".join(part)
            except TypeError:
                try:
                    text = b",".join([each if type(each) is bytes else b"%r" % float(each) for each in part])
                except (TypeError, ValueError, OverflowError):
                    return None
            texts.append(text)
            count += len(part) // 2
        return cls(tuple(texts), count)

    def resolve(self) -> Polygon:
        return Polygon.of(*(list(map(float, part.split(b","))) for part in self.parts if part))

    def vertex_count(self) -> int:
        return self.count


@dataclass(frozen=True, slots=True)
class RunLengths(LateShape):
    """A mask as COCO's `counts`: text, or the bytes of an array of 64-bit lengths."""

    kind = Mask
    counts: str | bytes
    size: Size

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "RunLengths | None":
        """Take `counts` and `size`. None if they do not have COCO's form."""
        try:
            height, width = map(int, fields["size"])
            counts = fields["counts"]
            packed = counts if isinstance(counts, str) else np.array(read_runs(counts), np.int64).tobytes()
        except (KeyError, TypeError, ValueError, OverflowError, CuratorError):
            return None
        return cls(packed, (width, height)) if min(width, height) > 0 else None

    def resolve(self) -> Mask:
        counts = self.counts
        try:
            runs = read_runs(counts) if isinstance(counts, str) else np.frombuffer(counts, np.int64).tolist()
            return mask_of_runs(runs, self.size)
        except CuratorError as error:
            raise Undecodable(str(error)) from error


def run_length_fields(mask: Mask, size: Size, is_compressed: bool = True) -> dict[str, Any]:
    """Describe a mask in an image of this size as COCO does."""
    runs = runs_of_mask(mask, size)
    return {"size": [size[1], size[0]], "counts": compress(runs) if is_compressed else runs}
