"""Opening a file on Windows as other systems do, so that it can be renamed or deleted meanwhile."""

import os
import sys

_GENERIC_READ = 0x80000000
_SHARE_READ_WRITE_DELETE = 0x1 | 0x2 | 0x4
_OPEN_EXISTING = 3


def open_shared(path: str | os.PathLike[str], flags: int) -> int:
    """An `opener` for files that are only read. Python's own keeps others from renaming the file."""
    if sys.platform == "win32":
        import msvcrt

        return msvcrt.open_osfhandle(open_handle(path, _GENERIC_READ), os.O_RDONLY | os.O_NOINHERIT)
    return os.open(path, flags)


if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _create_file = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
    _create_file.restype = wintypes.HANDLE

    def open_handle(path: str | os.PathLike[str], access: int, flags: int = 0) -> int:
        """Open an existing file by its Unicode name, and leave others free to do anything with it."""
        rights = wintypes.DWORD(access)
        handle = _create_file(
            os.fspath(path), rights, _SHARE_READ_WRITE_DELETE, None, _OPEN_EXISTING, flags, None
        )
        if handle == wintypes.HANDLE(-1).value:
            raise ctypes.WinError(ctypes.get_last_error())
        return int(handle)
