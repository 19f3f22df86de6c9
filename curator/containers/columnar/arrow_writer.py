"""Writing an Arrow file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from curator.containers.columnar.types import ArrowSchema
from curator.containers.columnar.writer import ColumnarWriter
from curator.containers.source import Form


@dataclass(frozen=True)
class ArrowOptions:
    """How a file was written."""

    is_file_form: bool = False
    """Whether it has a footer, as a Feather file does. `datasets` reads only the stream form."""
    codec: str | None = None


class ArrowWriter(ColumnarWriter):
    """Writes a record batch for each group."""

    def __init__(self, path: Path, form: Form) -> None:
        super().__init__(path, form, form.schema.definition if form.schema else b"")

    def _begin(self, schema: ArrowSchema) -> Any:
        options = self.form.options if isinstance(self.form.options, ArrowOptions) else ArrowOptions()
        begin = pa.ipc.new_file if options.is_file_form else pa.ipc.new_stream
        # The file form lets a dictionary grow, but not be replaced.
        settings = pa.ipc.IpcWriteOptions(
            compression=options.codec, emit_dictionary_deltas=options.is_file_form
        )
        return begin(self._file, schema, options=settings)

    def _write_group(self, table: Any) -> None:
        self._library_writer.write_table(table.combine_chunks())
