"""Exporting a set to its own format, with all that records do not hold. One module for each format."""
