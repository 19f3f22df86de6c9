"""A file's change time on Windows, where Python's `st_ctime` is the time of creation."""

import ctypes
import sys
from pathlib import Path

assert sys.platform == "win32"

import _winapi  # noqa: E402
import msvcrt  # noqa: E402

from curator.containers.windows_sharing import open_handle  # noqa: E402

_FILE_BASIC_INFO = 0
_ALLOW_FOLDERS = 0x02000000
"""FILE_FLAG_BACKUP_SEMANTICS."""


class _BasicInfo(ctypes.Structure):
    _fields_ = (
        ("creation_time", ctypes.c_int64),
        ("access_time", ctypes.c_int64),
        ("write_time", ctypes.c_int64),
        ("change_time", ctypes.c_int64),
        ("attributes", ctypes.c_uint32),
    )


def change_time(file: int | str | Path) -> int:
    """Return the change time of a path or a descriptor. It is zero on a file system that keeps none."""
    if isinstance(file, int):
        return _of_handle(msvcrt.get_osfhandle(file))
    handle = open_handle(file, access=0, flags=_ALLOW_FOLDERS)
    try:
        return _of_handle(handle)
    finally:
        _winapi.CloseHandle(handle)


def _of_handle(handle: int) -> int:
    info = _BasicInfo()
    ctypes.windll.kernel32.GetFileInformationByHandleEx(
        ctypes.c_void_p(handle), _FILE_BASIC_INFO, ctypes.byref(info), ctypes.sizeof(info)
    )
    return int(info.change_time)
