"""A comparison as columns that filters, sorts and charts can name, such as `diff.status`."""

import numpy as np
import pyarrow as pa

from curator.compare.changes import Part
from curator.compare.comparison import Comparison, Status
from curator.compare.pairing import Evidence
from curator.dataset.columns import arrow
from curator.document.query.scopes import SideTable


def side_table(comparison: Comparison) -> SideTable:
    """Make the columns of each of our records. Only the status is known of one that has no partner."""
    is_paired = comparison.is_paired
    pairing = comparison.pairing
    statuses = np.full(len(is_paired), -1)
    for code, status in enumerate(Status):
        if status is not Status.ADDED:
            statuses[comparison.records[status]] = code
    columns = {"status": pa.array(list(map(str, Status))).take(arrow.nullable(statuses, statuses >= 0))}
    columns |= {part.names[0]: pa.array(comparison.differs_in(part)) for part in Part}
    for name in ("iou", "shift"):
        columns[name] = arrow.nullable(comparison.measures[name].copy(), is_paired)
    titles = pa.array([evidence.title for evidence in Evidence])
    columns["paired_by"] = titles.take(arrow.nullable(pairing.evidence.astype(np.int64), is_paired))
    columns["guessed"] = pa.array(pairing.guessed & is_paired)
    columns["record"] = arrow.nullable(pairing.partners, is_paired)
    return SideTable(pa.table(columns), charted=("status", "iou", "shift"))
