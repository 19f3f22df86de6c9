"""What the Parquet and Arrow writers share: gathering rows into groups."""

from __future__ import annotations

import tempfile
from abc import abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from curator.arrays import Ints, runs
from curator.containers.columnar import new_tables, payloads
from curator.containers.columnar.payloads import LOOSE, Row
from curator.containers.columnar.source import RowBatch
from curator.containers.columnar.types import (
    ARROW_ERRORS,
    ArrowSchema,
    RecordBatch,
    converter_for,
    leaves_in,
)
from curator.containers.source import BATCH_BYTES, Batch, Form
from curator.containers.writer import Writer
from curator.errors import CannotHold
from curator.syncing import sync_file

NEW_GROUP_BYTES = 32 << 20
MAX_GROUP_BYTES = 1 << 30
"""A group is held in memory until it is written, so a larger one is divided."""


class ColumnarWriter(Writer):
    """Writes a table. Rows that come from a table stay in their groups."""

    def __init__(self, path: Path, form: Form, definition: bytes) -> None:
        """With no definition, the payloads wait in a temporary file until all their columns are known."""
        super().__init__(path, form)
        self._definition = definition
        self._file = path.open("wb")
        self._library_writer: Any = None
        self._waiting: IO[bytes] | None = None
        self._waiting_columns: set[new_tables.ColumnFact] = set()
        self._rows: list[Row] = []
        self._row_bytes = 0
        self._group: list[RecordBatch] = []
        self._group_bytes = 0
        self._group_limit = NEW_GROUP_BYTES
        self._dictionaries: list[RecordBatch] = []
        """An empty batch with the categories so far, which keep their order."""

    @abstractmethod
    def _begin(self, schema: ArrowSchema) -> Any:
        """Return pyarrow's writer for `self._file`."""

    @abstractmethod
    def _write_group(self, table: Any) -> None:
        """Write a table as one group."""

    def write(self, payload: bytes, key: bytes | None = None) -> None:
        self.count += 1
        if self._definition:
            self._add_payload(payload)
            return
        self._waiting = self._waiting or tempfile.TemporaryFile(dir=self.path.parent)  # noqa: SIM115
        self._waiting_columns |= new_tables.facts_of(payloads.unpack(payload).get(LOOSE, {}))
        self._waiting.write(len(payload).to_bytes(8) + payload)

    def copy(self, batch: Batch, rows: Ints) -> None:
        source = batch.rows if isinstance(batch, RowBatch) else None
        if source is None or not self._definition or source.schema != self._schema:
            super().copy(batch, rows)
            return
        self._group_limit = MAX_GROUP_BYTES
        self._dictionaries = self._dictionaries or [source.slice(0, 0)]
        self._convert_rows()
        for start, stop in runs(rows):
            self._add_batch(source.slice(start, stop - start), int(batch.sizes[start:stop].sum()))
        self.count += len(rows)

    def end_batch(self, batch: Batch) -> None:
        if isinstance(batch, RowBatch) and batch.ends_group:
            self._convert_rows()
            self._end_group()

    @property
    def _schema(self) -> ArrowSchema:
        return converter_for(self._definition).schema

    def _add_payload(self, payload: bytes) -> None:
        row: Row = payloads.unpack(payload) if self.form.schema else {self._schema.names[0]: payload}
        if LOOSE in row:
            row = new_tables.arrange(row[LOOSE], leaves_in(self._definition))
        elif unknown := row.keys() - self._schema.names:
            raise CannotHold(f"The table has no column “{min(unknown)}”.")
        self._rows.append(row)
        self._row_bytes += len(payload)
        if self._row_bytes > BATCH_BYTES:
            self._convert_rows()

    def _convert_rows(self) -> None:
        if self._rows:
            self._add_batch(converter_for(self._definition).batch(self._rows), self._row_bytes)
        self._rows = []
        self._row_bytes = 0

    def _add_batch(self, batch: RecordBatch, size: int) -> None:
        self._group.append(batch)
        self._group_bytes += size
        if self._group_bytes >= self._group_limit:
            self._end_group()

    def _end_group(self) -> None:
        if not self._group:
            return
        self._library_writer = self._library_writer or self._begin(self._schema)
        try:
            table = pa.Table.from_batches([*self._dictionaries, *self._group], self._schema)
            table = table.unify_dictionaries()
            self._write_group(table)
        except pa.ArrowException as error:
            raise CannotHold(f"The rows cannot be written: {error}.") from error
        self._dictionaries = [table.to_batches()[-1].slice(0, 0)]
        self._group = []
        self._group_bytes = 0

    def _finish(self) -> None:
        if not self._definition:
            self._definition = new_tables.define(self._waiting_columns, {})
        if self._waiting:
            self._waiting.seek(0)
            while size := int.from_bytes(self._waiting.read(8)):
                self._add_payload(self._waiting.read(size))
        self._convert_rows()
        self._end_group()
        self._library_writer = self._library_writer or self._begin(self._schema)
        self._library_writer.close()
        self._library_writer = None
        self._file.flush()
        sync_file(self._file.fileno())

    def _close(self) -> None:
        if self._library_writer:
            with suppress(*ARROW_ERRORS):
                self._library_writer.close()
        if self._waiting:
            self._waiting.close()
        self._file.close()
