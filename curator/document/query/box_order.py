"""Sorting boxes by a column of their own, or of their record."""

import numpy as np
import pyarrow as pa

from curator.arrays import Ints, offsets_of
from curator.dataset.columns import arrow
from curator.document.query import engine
from curator.document.query.conditions import Term
from curator.document.query.query import Query
from curator.jobs import SILENT


def box_order(query: Query, records: Ints, objects: Ints, order_by: str, descending: bool) -> Ints:
    """Return the indices that sort the boxes of `Query.select_boxes`. Ties are in record order."""
    prefix, _, name = order_by.partition(".")
    if prefix not in query.scopes or not query.scopes[prefix].has(name):
        ranks = np.argsort(query.select("", order_by, descending))
        return np.lexsort((objects, ranks[records]))
    values, lengths = query.column_values(Term(prefix, name))
    rows = pa.array(records)
    if lengths is not None:  # A record's rows begin with those of its first frame.
        rows = arrow.nullable(offsets_of(lengths)[records] + objects, objects < lengths[records])
    by_record = np.lexsort((objects, records))
    return by_record[engine.ordering(values.take(rows.take(by_record)), descending, SILENT)]
