"""Sorting boxes by a column of their own, or of their record."""

import numpy as np

from curator.arrays import Ints
from curator.dataset.columns import arrow
from curator.dataset.columns.shapes import BOXES
from curator.document.query import engine
from curator.document.query.conditions import Term
from curator.document.query.query import Query
from curator.document.query.terms import column_values
from curator.jobs import SILENT


def box_order(query: Query, records: Ints, objects: Ints, order_by: str, descending: bool) -> Ints:
    """Return the indices that sort the boxes of `Query.select_boxes`. Ties are in record order."""
    if order_by not in (f"{BOXES.name}.{name}" for name in BOXES.measures):
        ranks = np.argsort(query.select("", order_by, descending))
        return np.lexsort((objects, ranks[records]))
    columns = query.current()
    first_rows = np.searchsorted(arrow.numbers(columns.boxes["record"]), records)
    rows = first_rows + objects  # A record's rows begin with those of its first frame.
    by_record = np.argsort(rows)
    term = Term(BOXES.name, order_by.partition(".")[2])
    values = column_values(columns, term, query.scopes).column
    return by_record[engine.ordering(values.take(rows[by_record]), descending, SILENT)]
