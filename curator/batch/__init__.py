"""Batch export: a queue of datasets, the jobs that write them, and the commands that would do the same."""
