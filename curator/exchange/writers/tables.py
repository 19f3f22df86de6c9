"""CSV and Parquet."""

import base64
import csv
import itertools
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from curator.exchange.losses import Losses
from curator.exchange.writers.rows import TableColumn, spool_rows
from curator.exchange.writers.set_format import SetFormat, Splits
from curator.layouts import Layout
from curator.messages import Kind

_ROWS_IN_GROUP = 16_384
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


class _TableFormat(SetFormat):
    is_folder = False

    def leaves_out(self, layout: Layout, feature_names: Iterable[str]) -> list[str]:
        lost = layout.pixel_features - ({layout.image.feature} if layout.image.encoding == "path" else set())
        return [f"{self.title} leaves out the pixels in “{name}”." for name in feature_names if name in lost]


class Csv(_TableFormat):
    """Writes CSV. Lists are JSON, and bytes that are not text are base64."""

    title = "CSV"

    def _write(self, out: Path, splits: Splits, layout: Layout, losses: Losses) -> None:
        with (
            spool_rows(out.parent, splits, layout, losses) as rows,
            out.open("x", encoding="utf-8", newline="") as file,
        ):
            # Text is always quoted, so that a spreadsheet that splits at semicolons finds no formula in it.
            writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
            writer.writerow([_escape_formula(column.name) for column in rows.columns] or ["record"])
            for row in rows:
                losses.next_record()
                cells = [_csv_value(cell, column) for cell, column in zip(row, rows.columns, strict=True)]
                escaped = [_escape_formula(cell) for cell in cells]
                if any(isinstance(old, str) and old != new for old, new in zip(cells, escaped, strict=True)):
                    losses.add(
                        "Text that a spreadsheet would take for a formula was given a leading apostrophe"
                    )
                writer.writerow(escaped)


class Parquet(_TableFormat):
    title = "Plain Parquet"

    def _write(self, out: Path, splits: Splits, layout: Layout, losses: Losses) -> None:
        import pyarrow as pa
        from pyarrow import parquet

        with spool_rows(out.parent, splits, layout, losses) as rows, out.open("xb") as file:
            fields = []
            for column in rows.columns or [TableColumn("record", Kind.INT)]:
                item = pa.type_for_alias(_arrow_type(column))
                fields.append((column.name, pa.list_(item) if column.is_list else item))
            schema = pa.schema(fields)
            remaining = iter(rows)
            with parquet.ParquetWriter(file, schema) as writer:
                while group := list(itertools.islice(remaining, _ROWS_IN_GROUP)):
                    writer.write_table(pa.table(list(map(list, zip(*group, strict=True))), schema=schema))


def _arrow_type(column: TableColumn) -> str:
    if column.kind is Kind.BYTES:
        return "string" if column.is_text else "binary"
    if column.kind is Kind.INT:
        return "int64"
    return "float64" if column.is_double else "float32"


def _csv_value(cell: Any, column: TableColumn) -> Any:
    if isinstance(cell, list):
        return [_csv_value(value, column) for value in cell]
    if isinstance(cell, bytes):
        return "base64:" + base64.b64encode(cell).decode()
    # The shortest digits that give the same 32 bits.
    return float(str(np.float32(cell))) if isinstance(cell, float) and not column.is_double else cell


def _escape_formula(cell: Any) -> Any:
    if isinstance(cell, list):
        return json.dumps(cell, ensure_ascii=False)
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell
