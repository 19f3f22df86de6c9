"""The array-record library. It checks a hash before it trusts any byte, so it runs in this process."""

import os
from pathlib import Path
from typing import Any

from curator.extras import Extra

NAME = "array_record"
EXTRA = Extra("array-record", ("array_record",), missing_platforms=("win32",))
_READER_OPTIONS = "readahead_buffer_size:0,max_parallelism:0"
_READER_BUFFER_BYTES = 1 << 16


def open_reader(path: Path) -> Any:
    """Open a local file for reading in any order. The library's failures are `RuntimeError`s."""
    from array_record.python.array_record_module import ArrayRecordReader

    reader = ArrayRecordReader(
        os.fsencode(path.absolute()), _READER_OPTIONS, file_reader_buffer_size=_READER_BUFFER_BYTES
    )
    if not reader.ok():
        reader.close()  # This raises the reason.
        raise RuntimeError("it cannot be opened")
    return reader


def open_writer(path: Path, options: str) -> Any:
    """Begin a file, with options in the library's own notation."""
    from array_record.python.array_record_module import ArrayRecordWriter

    return ArrayRecordWriter(os.fsencode(path.absolute()), options)
