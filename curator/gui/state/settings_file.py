"""The INI file of the settings, kept in memory and written on another thread."""

import functools
import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QSettings

from curator.syncing import sync_path


class SettingsFile:
    """Holds JSON texts by name.

    `QSettings` only reads it. In writing, that waits for the disk on the GUI thread, or with the GIL held.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stored = self._read()
        self._changed: dict[str, str] = {}
        self._written: dict[str, str] = {}
        self._writer: ThreadPoolExecutor | None = None

    def get(self, name: str) -> str:
        """Return a text, which is empty if none is stored."""
        return self._changed.get(name) or self._stored.get(name, "")

    def set(self, name: str, text: str) -> None:
        if text != self.get(name):
            self._changed[name] = text
            self._writer = self._writer or ThreadPoolExecutor(1, "curator-settings")
            self._writer.submit(self._write)

    def flush(self) -> None:
        """Wait until all is written, and read what other processes have written."""
        if self._writer:
            self._writer.shutdown()
            self._writer = None
        if self._written == self._changed:
            self._stored = self._read()
            self._changed = {}
            self._written = {}

    def _read(self) -> dict[str, str]:
        store = QSettings(str(self._path), QSettings.Format.IniFormat)
        return {name: str(store.value(name)) for name in store.allKeys()}

    def _write(self) -> None:
        """Lay the latest changes over the file. If that fails, they last as long as the process."""
        changed = dict(self._changed)
        new = {name: text for name, text in changed.items() if text != self._written.get(name)}
        if not new:
            return
        # An INI file quotes ASCII text as JSON does.
        lines = [f"{name}={json.dumps(text)}\n" for name, text in (self._read() | new).items()]
        target = self._path.resolve()
        staged = target.with_suffix(f".{os.getpid()}.tmp")
        with suppress(OSError):
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                staged.write_text("".join(["[General]\n", *lines]), "ascii")
                sync_path(staged)
                staged.replace(target)
            finally:
                staged.unlink(missing_ok=True)
            self._written = changed


@functools.cache
def settings_file(path: Path) -> SettingsFile:
    """Return the one `SettingsFile` that all windows share."""
    return SettingsFile(path)
