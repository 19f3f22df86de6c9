"""Writing an HDF5 file.

An array's length must be known before its first row is written. So new payloads wait in a working file,
and the library writes everything at the end.
"""

from array import array
from dataclasses import astuple
from pathlib import Path

import numpy as np

from curator.arrays import Ints
from curator.containers.format import Stage
from curator.containers.hdf5 import library
from curator.containers.hdf5.rows import Column, RowFormat
from curator.containers.hdf5.source import Hdf5Source, Template
from curator.containers.source import Batch, Form, Source
from curator.containers.writer import Writer
from curator.errors import CuratorError, Malformed, Remedy
from curator.syncing import sync_path
from curator.text import first_few

_NEW_ROW = -1


class Hdf5Writer(Writer):
    """Writes rows that all have the same arrays."""

    def __init__(self, path: Path, form: Form, replaced: Hdf5Source | None = None) -> None:
        """`replaced` is the source that is being saved. Its unedited rows need no working file."""
        super().__init__(path, form)
        self._replaced = replaced
        self._columns: dict[str, Column] = {}
        self._formats: set[bytes] = set()
        """The headers that are known to suit the columns."""
        if replaced:
            self._admit(replaced.row_format)
        self._origins = array("q")
        """For each row, its number in the replaced source, or `_NEW_ROW`."""
        self._spool_path = path.with_name(f".{path.name}.rows")
        self._spool = self._spool_path.open("wb", buffering=1 << 20)

    def write(self, payload: bytes, key: bytes | None = None) -> None:
        try:
            row_format = RowFormat.of(payload)
            row_format.unpack(payload)
        except Malformed as error:
            raise CuratorError(f"An HDF5 file cannot hold this record: {error}.") from error
        if row_format.header not in self._formats:
            self._admit(row_format)
        self._spool.write(len(payload).to_bytes(8, "little"))
        self._spool.write(payload)
        self._origins.append(_NEW_ROW)
        self.count += 1

    def copy(self, batch: Batch, rows: Ints) -> None:
        if self._replaced is None or batch.framing is not self._replaced.form:
            super().copy(batch, rows)
            return
        self._origins.extend((rows + batch.first).tolist())
        self.count += len(rows)

    def _finish(self) -> None:
        self._spool.close()
        origins = np.array(self._origins, np.int64)
        template = self.form.options.path if isinstance(self.form.options, Template) else None
        arguments = {
            "path": str(self.path.absolute()),
            "template": template and str(template.absolute()),
            "spool": str(self._spool_path.absolute()),
            "origins": origins,
        }
        if self._keeps_places(origins):
            library.write("writing.edit_copy", **arguments)
        else:
            self._require_movable_rows()
            columns = [astuple(self._columns[name]) for name in sorted(self._columns)]
            library.write(
                "writing.write_new", columns=columns, compression=self.form.compression, **arguments
            )
        if self._replaced:
            self._replaced.require_unchanged()
        sync_path(self.path)

    def _close(self) -> None:
        try:
            self._spool.close()
        finally:
            self._spool_path.unlink()

    def _keeps_places(self, origins: Ints) -> bool:
        """Whether every row is where it was in the replaced source."""
        if self._replaced is None or len(origins) != len(self._replaced):
            return False
        return bool(((origins == np.arange(len(origins))) | (origins == _NEW_ROW)).all())

    def _require_movable_rows(self) -> None:
        if self._replaced and self._replaced.uncopied:
            raise CuratorError(
                f"Dropping or adding records makes a new {self.path.name}, which would lose "
                f"{first_few(self._replaced.uncopied)}. Your edits are kept. "
                "Export the records instead, and accept that loss."
            )

    def _admit(self, row_format: RowFormat) -> None:
        """Refuse a row whose arrays are not the file's. In a new file, one of any length may be absent."""
        own = {column.name: column for column in row_format.columns}
        if not self._formats:
            self._columns = own
        elif not self._replaced:
            lists = {name: column for name, column in (own | self._columns).items() if column.shape is None}
            own = lists | own
            self._columns = lists | self._columns
        if own != self._columns:
            raise self._refusal(set(own.values()), set(self._columns.values()))
        self._formats.add(row_format.header)

    def _refusal(self, own: set[Column], usual: set[Column]) -> CuratorError:
        found = first_few(sorted(map(str, own - usual))) or "nothing"
        expected = first_few(sorted(map(str, usual - own))) or "nothing"
        fault = (
            f"The records of an HDF5 file must have the same arrays. One has {found} in place of {expected}."
        )
        if self._replaced:
            return CuratorError(f"{fault} Undo the edit that made it so.")
        if any(len(column.shape or ()) > 1 for column in own - usual):
            return CuratorError(f"{fault} Give the images one size.", remedy=Remedy.RESIZE)
        return CuratorError(f"{fault} Leave out that feature, or those records.")


def replace_source(source: Source, stage: Stage) -> Hdf5Writer:
    """Begin the file that will replace a source's own."""
    assert isinstance(source, Hdf5Source)
    (staged,) = stage(source.files)
    return Hdf5Writer(staged, source.form, source)
