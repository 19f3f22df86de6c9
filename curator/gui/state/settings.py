"""What the window remembers between runs."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QByteArray

from curator import folders
from curator.gui.state.settings_file import settings_file

T = TypeVar("T")
VERSION = 1
_MOST_PLACES = 50


class Settings:
    """The stored settings. Each is JSON in an INI file, so that it comes back with its type."""

    def __init__(self) -> None:
        self._store = settings_file(folders.config("settings.ini"))

    def get(self, name: str, default: T) -> T:
        """Return a setting; or `default`, if none of its type is stored."""
        try:
            value = json.loads(self._store.get(name))
        except ValueError:
            return default
        return value if isinstance(value, type(default)) else default

    def set(self, name: str, value: object) -> None:
        self._store.set("version", str(VERSION))
        self._store.set(name, json.dumps(value))

    def get_bytes(self, name: str) -> QByteArray:
        return QByteArray.fromBase64(self.get(name, "").encode())

    def set_bytes(self, name: str, value: QByteArray) -> None:
        self.set(name, bytes(value.toBase64().data()).decode())

    def sync(self) -> None:
        """Wait until the settings are on disk."""
        self._store.flush()

    @property
    def scheduler(self) -> str:
        """The address of the cluster that scans, checks and exports run on. Empty for this machine."""
        return self.get("scheduler", "")

    def places(self) -> list[dict[str, Any]]:
        """Earlier datasets, latest first: `paths`, `name`, and the `record` and `page` last seen."""
        stored: list[Any] = self.get("places", [])
        return [place for place in stored if isinstance(place, dict) and {"paths", "name"} <= place.keys()]

    def place_of(self, paths: Sequence[Path]) -> dict[str, Any]:
        """Return what is remembered of the dataset at these paths."""
        return next((place for place in self.places() if place["paths"] == list(map(str, paths))), {})

    def remember_place(self, paths: Sequence[Path], **details: object) -> None:
        """Store details of a dataset, and make it the latest."""
        old = self.place_of(paths)
        others = [place for place in self.places() if place != old]
        self.set("places", [{**old, "paths": list(map(str, paths)), **details}, *others][:_MOST_PLACES])
