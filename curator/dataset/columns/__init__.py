"""Everything but the pixels of a dataset, as Arrow columns. Importing this imports pyarrow.

`scan` divides a dataset among jobs and caches their results. In each job a `scanner` hands the payloads to a
`reader`: `protobuf` where it can, and otherwise `decoded`. The result is `tables.Columns`, which has a table
of records, a table for each kind in `shapes`, and a table of `rare` features.
"""

from curator.dataset.columns.scan import scan_columns
from curator.dataset.columns.tables import Columns

__all__ = ["Columns", "scan_columns"]
