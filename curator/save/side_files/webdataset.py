"""img2dataset's table beside each shard, which repeats every sample's JSON, and indexes of other tools."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from curator.containers import Source, container_of, webdataset
from curator.containers.webdataset.keys import name_in_sample
from curator.containers.webdataset.members import members_of
from curator.dataset.dataset import reopen_source
from curator.document import Snapshot
from curator.errors import CuratorError, explaining
from curator.save.side_files.indexes import INDEX_SUFFIXES
from curator.save.side_files.rewrite import Rewrite, Update

if TYPE_CHECKING:
    import pyarrow as pa

Rows = dict[str, dict[str, Any]]
"""Each sample's JSON, by its key."""
_KEY = "key"
_FOLDER_INDEXES = (".nv-meta", "shardindex.json", "sizes.json", "_info.json")
"""Those of Energon, wids, OpenCLIP and timm, which count the samples of every shard."""


def updates(snapshot: Snapshot, rewrites: Sequence[Rewrite]) -> Iterator[Update]:
    """Yield the table of each rewritten shard, and the indexes that Curator can only warn of."""
    own = [rewrite for rewrite in rewrites if container_of(rewrite.old.form) is webdataset.FORMAT]
    for rewrite in own:
        table = webdataset.side_table(rewrite.old.path)
        if table is not None and table.is_file():
            yield Update(table, partial(updated_table, table, rewrite))
    for path in dict.fromkeys(path for rewrite in own for path in _outdated_indexes(rewrite)):
        if path.exists():
            yield Update(path, _ask_for_new_index)


def updated_table(path: Path, rewrite: Rewrite) -> bytes | None:
    """Return the table with the shard's changes, or None if it has none. Failed downloads keep their rows."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    before = _rows_of(rewrite.old)
    with closing(reopen_source(rewrite.new.path, rewrite.new)) as new:
        new.index()
        after = _rows_of(new)
    try:
        with explaining(f"read {path}"):
            file = pq.ParquetFile(pa.BufferReader(path.read_bytes()))
        table = file.read()
        updated = _updated(table, before, after)
        if updated is table:
            return None
        codec = file.metadata.row_group(0).column(0).compression if len(table) else "SNAPPY"
        out = pa.BufferOutputStream()
        pq.write_table(updated, out, compression=codec.lower().replace("uncompressed", "none"))
    except (pa.ArrowException, OSError, OverflowError) as error:
        raise CuratorError(f"It could not be given the shard's changes: {error}.") from error
    return bytes(out.getvalue())


def _updated(table: "pa.Table", before: Rows, after: Rows) -> "pa.Table":
    """Join on the key: rows are in another order than samples, and some have no sample."""
    import pyarrow as pa

    if _KEY not in table.column_names:
        raise CuratorError(f"It has no column “{_KEY}”, by which its rows could be told.")
    keys = table[_KEY].to_pylist()
    for position, column in enumerate(table.schema):
        name = column.name
        edits = {
            key: row.get(name)
            for key, row in after.items()
            if key in before and name != _KEY and _differs(row.get(name), before[key].get(name))
        }
        if not edits.keys().isdisjoint(keys):
            values = [edits.get(key, old) for key, old in zip(keys, table[name].to_pylist(), strict=True)]
            table = table.set_column(position, column, _column(values, column))
    dropped = before.keys() - after.keys()
    if not dropped.isdisjoint(keys):
        table = table.filter(pa.array([key not in dropped for key in keys]))
    if added := [{**row, _KEY: key} for key, row in after.items() if key not in before and key not in keys]:
        columns = [_column([row.get(column.name) for row in added], column) for column in table.schema]
        table = pa.concat_tables([table, pa.table(columns, schema=table.schema)])
    return table


def _column(values: list[Any], column: "pa.Field[Any]") -> "pa.Array[Any]":
    """Make a column of its own type. Arrow would cut 1.5 down to 1 unless it casts."""
    import pyarrow as pa

    made = pa.array(values, column.type)
    if "int" in str(column.type) and _differs(
        pa.array(values).cast(column.type).to_pylist(), made.to_pylist()
    ):
        raise CuratorError(f"Its column “{column.name}” cannot hold the new values.")
    return made


def _differs(one: Any, other: Any) -> bool:
    return bool(one != other) and repr(one) != repr(other)  # NaN differs from itself.


def _rows_of(source: Source) -> Rows:
    rows: Rows = {}
    for batch in source.batches():
        for payload in map(batch.payload, range(len(batch))):
            for member in members_of(payload):
                name = name_in_sample(member)
                row = rows.setdefault(name.key.rpartition("/")[2], {}) if name else {}
                if name and name.field == "json":
                    with suppress(ValueError, TypeError, RecursionError):
                        row.update(json.loads(member.data(payload)))
    return rows


def _outdated_indexes(rewrite: Rewrite) -> Iterator[Path]:
    shard = rewrite.old.path
    for suffix in INDEX_SUFFIXES:
        yield shard.with_suffix(suffix)
        yield shard.with_name(shard.name + suffix)
    for name in _FOLDER_INDEXES if rewrite.changes_count else _FOLDER_INDEXES[:1]:
        yield shard.with_name(name)


def _ask_for_new_index() -> NoReturn:
    raise CuratorError("Make it again with the tool that wrote it.")
