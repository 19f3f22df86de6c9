"""Keeping unsaved edits and tags on disk, and finding them again."""
