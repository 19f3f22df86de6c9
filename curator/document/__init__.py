"""Edits, their history, and the journal that keeps them."""

from curator.document.document import DISMISSED, REVIEWED, Document
from curator.document.edits import Drop, Edit, Rename, SetFeatures, Step
from curator.document.history import Receipt
from curator.document.journal.recovery import Recovery
from curator.document.snapshot import Snapshot

__all__ = [
    "DISMISSED",
    "REVIEWED",
    "Document",
    "Drop",
    "Edit",
    "Receipt",
    "Recovery",
    "Rename",
    "SetFeatures",
    "Snapshot",
    "Step",
]
