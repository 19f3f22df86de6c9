"""Writing a Parquet file."""

import io
from pathlib import Path
from typing import Any

from pyarrow import parquet as pq

from curator.containers.columnar.leaves import BINARY
from curator.containers.columnar.parquet_options import ColumnOptions, ParquetOptions
from curator.containers.columnar.types import ArrowSchema, leaves_in
from curator.containers.columnar.writer import ColumnarWriter
from curator.containers.source import Form

_ARROW_SCHEMA = b"ARROW:schema"
_FOR_FILES = ColumnOptions("NONE", has_dictionary=False)
"""Images are compressed already, and can be read one by one only if they are stored plainly."""
_FILES_AT_ONCE = 8
"""pyarrow looks at a page's size only after so many values. Its own 1,024 images make a vast page."""


class ParquetWriter(ColumnarWriter):
    """Writes each column with the codec that it had, and keeps the footer's metadata."""

    def __init__(self, path: Path, form: Form) -> None:
        self._options = form.options if isinstance(form.options, ParquetOptions) else ParquetOptions(b"")
        super().__init__(path, form, (form.schema or self._options).definition)

    def _begin(self, schema: ArrowSchema) -> Any:
        options = self._options
        leaves = leaves_in(self._definition)
        settings: dict[str, Any] = {
            "version": options.version,
            "write_page_index": options.has_page_index,
            "use_compliant_nested_type": options.has_standard_lists,
            "use_deprecated_int96_timestamps": options.has_int96_times,
        }
        if any(leaf.dtype == BINARY for leaf in leaves):
            settings["write_batch_size"] = _FILES_AT_ONCE
        usual = [_FOR_FILES if leaf.dtype == BINARY else ColumnOptions() for leaf in leaves]
        stored = options.columns if len(options.columns) == len(leaves) else usual
        columns = dict(zip(_column_paths(schema, settings), stored, strict=True))
        writer = pq.ParquetWriter(
            self._file,
            schema,
            compression={path: each.codec for path, each in columns.items()},
            use_dictionary=[path for path, each in columns.items() if each.has_dictionary],
            **settings,
        )
        written = {_ARROW_SCHEMA, *(schema.metadata or ())}
        if others := {key: value for key, value in options.metadata if key not in written}:
            writer.add_key_value_metadata(others)
        return writer

    def _write_group(self, table: Any) -> None:
        self._library_writer.write_table(table, row_group_size=len(table))


def _column_paths(schema: ArrowSchema, settings: dict[str, Any]) -> list[str]:
    """Ask pyarrow what it will call each leaf."""
    empty = io.BytesIO()
    pq.ParquetWriter(empty, schema, **settings).close()
    footer = pq.read_metadata(empty)
    return [footer.schema.column(number).path for number in range(footer.num_columns)]
