"""Faults of the operating system, made without touching Curator's code."""

import errno
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

_in_use = set()


def _refuse_rename(event, arguments):
    if _in_use and event == "os.rename" and Path(arguments[1]) in _in_use:
        raise PermissionError(errno.EACCES, "The file is being used by another process")


sys.addaudithook(_refuse_rename)


@contextmanager
def in_use(path):
    """Renaming onto this file fails, as it does on Windows while another program has it open."""
    _in_use.add(path)
    try:
        yield
    finally:
        _in_use.remove(path)


@contextmanager
def full_disk(room):
    """No file can grow beyond `room` bytes."""
    resource = pytest.importorskip("resource", reason="Windows has no limit on the size of files")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
