"""Edits, their history, and the journal that keeps them."""

from curator.document.document import Document
from curator.document.edits import Edit, Step
from curator.document.history import Receipt
from curator.document.journal.recovery import Recovery
from curator.document.operations import Drop, Operation, Rename, SetFeatures
from curator.document.snapshot import Snapshot
from curator.document.tags import DISMISSED, REVIEWED

__all__ = [
    "DISMISSED",
    "REVIEWED",
    "Document",
    "Drop",
    "Edit",
    "Operation",
    "Receipt",
    "Recovery",
    "Rename",
    "SetFeatures",
    "Snapshot",
    "Step",
]
