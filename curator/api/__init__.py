"""The Python API: the window's own functions behind a sequence of records. It imports no Qt."""

from curator.api.datasets import diff, export_all, new, open
from curator.api.item import Item
from curator.api.records import Records
from curator.api.refusals import KEYWORDS
from curator.api.shared import PathLike

__all__ = ["KEYWORDS", "Item", "PathLike", "Records", "diff", "export_all", "new", "open"]
