"""Sorting boxes by a column of their own, or of their record."""

import numpy as np

from curator.arrays import Ints
from curator.dataset.columns import arrow
from curator.dataset.columns.tables import BOX_COLUMNS
from curator.document.query import engine
from curator.document.query.conditions import Term
from curator.document.query.query import Query
from curator.document.query.terms import column_values
from curator.jobs import SILENT


def box_order(query: Query, records: Ints, objects: Ints, order_by: str, descending: bool) -> Ints:
    """The indices that sort these boxes, as `Query.select_boxes` gives them. Ties are in record order."""
    if order_by not in (f"box.{name}" for name in BOX_COLUMNS):
        ranks = np.argsort(query.select("", order_by, descending))
        return np.lexsort((objects, ranks[records]))
    columns = query.current()
    first_rows = np.searchsorted(arrow.numbers(columns.boxes["record"]), records)
    rows = first_rows + objects  # A record's rows begin with those of its first frame.
    by_record = np.argsort(rows)
    values = column_values(columns, Term("box", order_by.removeprefix("box."))).column
    return by_record[engine.ordering(values.take(rows[by_record]), descending, SILENT)]
