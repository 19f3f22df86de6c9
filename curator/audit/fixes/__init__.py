"""Turning findings into edits."""
