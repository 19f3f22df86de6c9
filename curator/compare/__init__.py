"""Comparing two versions of a dataset: which records belong together, and how they differ."""
