"""What a job needs to know when it may be running on another machine."""

from contextvars import ContextVar

from curator.errors import CuratorError

on_cluster = ContextVar("on_cluster", default=False)
"""True within a job that a cluster's worker runs, which may be on another machine."""


class Unseen(CuratorError):
    """A job cannot find a file or folder that was there when the job was planned."""
