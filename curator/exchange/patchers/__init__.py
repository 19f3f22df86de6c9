"""Saving edits into a set's own files, with every other byte left as it is. One module for each format."""
