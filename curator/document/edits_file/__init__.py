"""Edits as JSON Lines, for scripts and for passing changes on."""

from curator.document.edits_file.reader import read_edits
from curator.document.edits_file.writer import write_edits

__all__ = ["read_edits", "write_edits"]
