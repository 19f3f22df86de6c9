"""An annotation set as a reader hands it over, whatever its format."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

Point = tuple[float, float, int]
"""x, y and visibility."""
NO_POINT: Point = (0.0, 0.0, 0)


@dataclass(slots=True)
class Shape:
    """One object. Without a box, it is given the box around its points."""

    box: Sequence[float] | None
    name: str | None = None
    class_id: int | None = None
    points: Sequence[Point] = ()
    attributes: dict[str, int | float | str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.name = class_name(self.name)


@dataclass(slots=True)
class Entry:
    """One image and what is said of it."""

    image: Path | bytes
    name: str
    shapes: list[Shape] = field(default_factory=list)
    label: int | None = None
    label_name: str | None = None
    in_fractions: bool = False
    upright: bool = False
    """The coordinates are those of the picture after its EXIF rotation."""
    stated_size: tuple[float, float] | None = None
    source_id: str | None = None
    split: str | None = None


@dataclass
class AnnotationSet:
    entries: list[Entry]
    names: dict[int, str] = field(default_factory=dict)
    point_names: Sequence[str] = ()
    are_crops: bool = False
    """Each entry is one of MTCNN's training crops, and its label tells of which kind."""


def class_name(value: object) -> str | None:
    """Outer or no-break spaces, and the two ways to encode an accent, must not make two classes of one."""
    if value is None:
        return None
    return unicodedata.normalize("NFC", str(value)).replace("\xa0", " ").strip() or None


def corners(x: float, y: float, width: float, height: float) -> list[float]:
    return [x, y, x + width, y + height]


def around(points: Sequence[Sequence[float]]) -> list[float]:
    xs = [point[0] for point in points]
    ys = [point[1] for point in points]
    return [min(xs), min(ys), max(xs), max(ys)]


def visible_points(values: Sequence[float]) -> list[Point]:
    """From x, y, x, y and so on."""
    return [(x, y, 2) for x, y in zip(values[::2], values[1::2], strict=True)]


def flagged_points(values: Sequence[float]) -> list[Point]:
    """From x, y, visibility and so on."""
    triples = zip(values[::3], values[1::3], values[2::3], strict=True)
    return [(x, y, 1 if flag == 1 else 2) if flag > 0 else NO_POINT for x, y, flag in triples]
