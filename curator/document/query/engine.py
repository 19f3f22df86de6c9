"""DuckDB, locked down, evaluating one expression over one table."""

from __future__ import annotations

import functools
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import Array, Ints, Mask
from curator.dataset.columns import arrow
from curator.dataset.columns.arrow import Column, Table
from curator.document.query.clauses import Precision, as_sql
from curator.document.query.conditions import Condition
from curator.errors import CuratorError
from curator.jobs import Progress

MAX_SECONDS = 30.0
_FEW_VALUES = 4096
_PRECISIONS = {pa.float32(): Precision.FLOAT, pa.float64(): Precision.DOUBLE}
_BATCH_ROWS = 1 << 17
_SETTINGS: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "ieee_floating_point_ops": False,  # With the next, 0 / 0 is null: neither NaN nor an error.
    "error_on_division_by_zero": False,
    "temp_directory": "",
    "memory_limit": "2GB",
}


@functools.cache
def _database() -> Any:
    import duckdb

    database = duckdb.connect(config=_SETTINGS)
    database.sql("set lock_configuration = true")
    return database


def matches(condition: Condition, table: Table, progress: Progress) -> Mask:
    """Say for each row whether a condition holds. The table's columns are the condition's aliases."""
    holds = np.zeros(len(table), bool)
    for batch in _run(condition, table, progress, is_filter=True).to_batches():
        holds[arrow.numbers(batch["position"])] = arrow.numbers(batch["result"].cast(pa.bool_()), False)
    return holds


def evaluate(expression: Condition, table: Table, progress: Progress) -> Column:
    """Work out an expression of any type for each row."""
    return _run(expression, table, progress, is_filter=False).sort_by("position")["result"]


def _run(condition: Condition, table: Table, progress: Progress, is_filter: bool) -> Table:
    """Return each row's `result` and `position`.

    DuckDB may return rows in any order, as it does for a long list after `in`.
    """
    import duckdb

    assert condition.tree is not None
    precisions = {field.name: _precision(field.type) for field in table.schema}
    numbered = table.append_column("position", pa.array(np.arange(len(table))))
    try:
        with _open_relation(numbered, progress) as rows:
            expression = duckdb.SQLExpression(as_sql(condition.tree, precisions)).alias("result")
            results = rows.select(expression, duckdb.ColumnExpression("position"))
            if is_filter and str(results.types[0]) not in ("BOOLEAN", '"NULL"'):
                raise CuratorError("A filter must be true or false for each record, as label = 1 is.")
            return results.to_arrow_table()
    except duckdb.Error as error:
        raise CuratorError(_explain_error(str(error), condition)) from error


def _precision(data_type: Any) -> Precision:
    if pa.types.is_list(data_type):
        data_type = data_type.value_type
    return _PRECISIONS.get(data_type, Precision.EXACT)


def ordering(keys: Column, descending: bool, progress: Progress) -> Ints:
    """Return the positions of the keys in order. Ties keep their order, and nulls come last."""
    if keys.null_count:
        valid = arrow.is_valid(keys)
        known = np.flatnonzero(valid)[ordering(keys.drop_null(), descending, progress)]
        return np.concatenate([known, np.flatnonzero(~valid)])
    if (ranks := _small_ranks(keys)) is not None:
        return np.argsort(~ranks if descending else ranks, kind="stable")
    table = pa.table({"key": keys, "position": np.arange(len(keys))})
    with _open_relation(table, progress) as rows:
        ordered = rows.order(f'"key" {"desc" if descending else "asc"}, "position"')
        return arrow.numbers(ordered.to_arrow_table()["position"])


def _small_ranks(keys: Column) -> Array | None:
    """Rank the keys if they have few values, as labels do. Small ranks sort in linear time."""
    if not pa.types.is_dictionary(keys.type) and len(pc.unique(keys[: 4 * _FEW_VALUES])) > _FEW_VALUES:
        return None
    coded = arrow.unchunk(pc.dictionary_encode(keys))
    if not 0 < len(coded.dictionary) < 1 << 16:
        return None
    return arrow.numbers(pc.rank(coded.dictionary)).astype(np.uint16).take(arrow.numbers(coded.indices))


@contextmanager
def _open_relation(table: Table, progress: Progress) -> Iterator[Any]:
    """Give a table to DuckDB. Cancel and the time limit interrupt the work on it."""
    import duckdb

    progress.check()
    finished = threading.Event()
    deadline = time.monotonic() + MAX_SECONDS
    with _database().cursor() as cursor:

        def watch() -> None:
            while not finished.wait(0.02):
                if progress.cancelled() or time.monotonic() > deadline:
                    cursor.interrupt()

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield cursor.from_arrow(table.to_reader(_BATCH_ROWS).__arrow_c_stream__())
        except (duckdb.Error, OSError) as error:
            progress.check()
            if time.monotonic() > deadline:
                raise CuratorError(f"The filter was stopped after {MAX_SECONDS:g} seconds.") from error
            if isinstance(error, duckdb.OutOfMemoryException):
                raise CuratorError("The filter or sort needs too much memory.") from error
            raise
        finally:
            finished.set()
            watcher.join()


def _explain_error(message: str, condition: Condition) -> str:
    """Put DuckDB's first sentence into the user's names."""
    kind, _, text = message.splitlines()[0].partition(" Error: ")
    if near := re.search(r'syntax error at or near "(.*)"', text):
        text = f"The filter does not make sense at “{near[1]}”"
    else:
        text = re.split(r"\. You might| when casting| - an explicit", text or kind)[0]
        text = f"The filter cannot be applied. {text[:300]}"
    text = re.sub(r"term_\d+_", lambda alias: str(condition.terms.get(alias[0], alias[0])), text)
    return text.rstrip(".!") + "."
