"""The HDF5 library, in processes of its own. A corrupt file can make it loop for ever, or crash."""

import atexit
import time
from typing import Any

from curator.errors import CuratorError
from curator.extras import Extra
from curator.jobs import Progress
from curator.jobs.protocol import Values
from curator.jobs.worker import TaskProcess

NAME = "hdf5"
EXTRA = Extra("hdf5", ("h5py",))
SIGNATURE = b"\x89HDF\r\n\x1a\n"
READ_SECONDS = 20
WRITE_SECONDS = 300
"""How long the library may work without any progress."""

# There are two, so that a save does not hold up the thumbnails.
_READER = TaskProcess("curator.containers.hdf5.tasks", "HDF5 library")
_WRITER = TaskProcess("curator.containers.hdf5.tasks", "HDF5 library")
atexit.register(_READER.close)
atexit.register(_WRITER.close)


def read(task: str, **arguments: Any) -> Values:
    """Run a function of `tasks` that only reads."""
    return _READER.call(task, Progress(_Watchdog(READ_SECONDS)), **arguments)


def write(task: str, **arguments: Any) -> Values:
    """Run a function of `tasks` that writes a file."""
    return _WRITER.call(task, Progress(_Watchdog(WRITE_SECONDS)), **arguments)


class _Watchdog:
    """Hears a task's progress, and ends the task when that has stood still for too long."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._fraction: float | None = None
        self._since = 0.0

    def __call__(self, fraction: float) -> None:
        if fraction != self._fraction:
            self._fraction = fraction
            self._since = time.monotonic()
        elif time.monotonic() - self._since > self._seconds:
            raise CuratorError(
                f"The HDF5 library made no progress for {self._seconds:g} seconds, and was stopped. "
                "The file is probably corrupt."
            )
