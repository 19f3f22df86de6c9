"""Curator's entry in the desktop's menu, and the files that it opens, for one user on Linux."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

from curator import folders
from curator.errors import CuratorError, explaining

_ENTRY = "applications/curator.desktop"
_FILES = {
    _ENTRY: "curator.desktop",
    "mime/packages/curator.xml": "mime-types.xml",
    "icons/hicolor/scalable/apps/curator.svg": "icons/curator.svg",
}
_CACHES = {"update-desktop-database": "applications", "update-mime-database": "mime"}


def is_supported() -> bool:
    return sys.platform not in ("win32", "darwin")


def is_installed() -> bool:
    return (platformdirs.user_data_path() / _ENTRY).exists()


def install() -> Path:
    """Add the menu entry, and return its path. It starts this Python, which need not be on the PATH."""
    home = _home()
    for target, source in _FILES.items():
        text = (folders.resources() / source).read_text("utf-8")
        with explaining(f"write {home / target}"):
            (home / target).parent.mkdir(parents=True, exist_ok=True)
            (home / target).write_text(
                text.replace("Exec=curator", f"Exec={_quote(sys.executable)} -P -m curator"), "utf-8"
            )
    _refresh_caches(home)
    return home / _ENTRY


def remove() -> None:
    """Remove the menu entry, the file types and the icon."""
    home = _home()
    for target in _FILES:
        with explaining(f"remove {home / target}"):
            (home / target).unlink(missing_ok=True)
    _refresh_caches(home)


def _home() -> Path:
    if not is_supported():
        raise CuratorError(
            "Desktop entries are for Linux. On this system, make a shortcut to `curator-window`."
        )
    return platformdirs.user_data_path()


def _quote(argument: str) -> str:
    """Quote an argument for an Exec key, which is unescaped twice: as a string, then as a command line."""
    return '"' + re.sub(r'["`$\\]', r"\\\g<0>", argument).replace("\\", "\\\\").replace("%", "%%") + '"'


def _refresh_caches(home: Path) -> None:
    """Tell the desktop of the change. One that lacks these tools reads the files themselves."""
    for tool, folder in _CACHES.items():
        if shutil.which(tool) and (home / folder).is_dir():
            subprocess.run([tool, home / folder], capture_output=True, check=False)
