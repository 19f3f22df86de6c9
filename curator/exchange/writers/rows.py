"""Everything but pixels, as a row for each record."""

import marshal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from curator.exchange.losses import Losses
from curator.exchange.writers.set_format import OutputRecord, Splits
from curator.layouts import Layout
from curator.messages import Feature, Kind

_OWN = ("record", "split", "key", "width", "height", "label", "label_name", "boxes", "classes", "landmarks")


@dataclass
class TableColumn:
    """A column's name and type, as far as the rows so far show it."""

    name: str
    kind: Kind
    is_list: bool = False
    is_text: bool = True
    """All its bytes are UTF-8."""
    is_double: bool = False

    def cell(self, values: list[Any] | None) -> Any:
        """Turn a feature's values into this column's cell."""
        if values is not None and self.kind is Kind.BYTES and self.is_text:
            values = [value.decode() for value in values]
        if self.is_list:
            return values
        return values[0] if values else None


class Rows:
    """A table that is being filled.

    A table's columns are known only after its last record, so the rows wait in a temporary file.
    """

    def __init__(self, spool: IO[bytes]) -> None:
        self.columns: list[TableColumn] = []
        self._positions: dict[tuple[str, Kind], int] = {}
        self._spool = spool
        self._count = 0

    def add(self, features: dict[str, Feature], lists: set[str]) -> None:
        """Add a row. The features named in `lists` are lists even where they hold one value."""
        row = {}
        for name, feature in features.items():
            position = self._position(name, feature.kind)
            column = self.columns[position]
            row[position] = feature.values.tolist()
            column.is_list |= len(feature) != 1 or name in lists
            column.is_double |= feature.values.dtype.itemsize > 4
            if feature.kind is Kind.BYTES and column.is_text:
                column.is_text = all(v.decode(errors="replace").encode() == v for v in row[position])
        marshal.dump(row, self._spool)
        self._count += 1

    def __iter__(self) -> Iterator[list[Any]]:
        self._spool.seek(0)
        for _ in range(self._count):
            row = marshal.load(self._spool)
            yield [column.cell(row.get(position)) for position, column in enumerate(self.columns)]

    def _position(self, name: str, kind: Kind) -> int:
        """Find or add a feature's column.

        A feature of two kinds has two columns. Names differ in more than case, which SQL ignores.
        """
        if (name, kind) not in self._positions:
            taken = {column.name.casefold() for column in self.columns}
            options = (f"{name} ({n + 1})" if n else name for n in range(len(taken) + 1))
            self._positions[name, kind] = len(self.columns)
            self.columns.append(
                TableColumn(next(each for each in options if each.casefold() not in taken), kind)
            )
        return self._positions[name, kind]


@contextmanager
def spool_rows(folder: Path, splits: Splits, layout: Layout, losses: Losses) -> Iterator[Rows]:
    """Collect a row for each record, in a temporary file in `folder`."""
    left_out = set(layout.pixel_features)
    prefix = layout.objects.prefix
    if layout.image.encoding == "path":
        left_out.discard(layout.image.feature)
    with tempfile.TemporaryFile(dir=folder) as spool:
        rows = Rows(spool)
        for split, items in splits.items():
            for item in items:
                features = _own_features(item, split)
                for name, feature in item.frame.whole.items():
                    if name in left_out:
                        losses.features[name] = None
                    elif feature.kind is not Kind.NONE:
                        features[f"feature/{name}" if name.casefold() in _OWN else name] = feature
                        if feature.steps is not None:
                            features[f"{name}/steps"] = Feature.of_ints(feature.steps)
                parallel = {name for name in features if prefix and name.startswith(prefix)}
                rows.add(features, {"classes", *parallel})
        yield rows


def _own_features(item: OutputRecord, split: str | None) -> dict[str, Feature]:
    """What the layout makes of the record, in pixels."""
    frame = item.frame
    annotation = item.frame.annotation
    width, height = frame.image.size or (None, None)
    scalars = (item.number, split, item.key, width, height, annotation.label, annotation.label_name)
    features = {
        name: Feature.of(Kind.INT if isinstance(value, int) else Kind.BYTES, [value])
        for name, value in zip(_OWN, scalars, strict=False)
        if value is not None
    }
    if frame.layout.boxes:
        features["boxes"] = Feature.of_floats(annotation.boxes)
    if frame.layout.has_box_classes:
        features["classes"] = Feature.of_bytes(
            annotation.caption(n) or "" for n in range(len(annotation.boxes))
        )
    if frame.layout.landmarks:
        features["landmarks"] = Feature.of_floats(annotation.points)
    return features
