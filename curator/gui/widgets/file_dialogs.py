"""File dialogs. Records have any name or none, so no filter hides a file unless it is asked to."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from curator.gui.state.settings import Settings
from curator.remote import is_remote, locate

_ALL = "All files (*)"


def _start() -> Path:
    return Path(Settings().get("folder", str(Path.cwd())))


def folder_beside(path: Path) -> Path:
    """Where a copy would go by default, which is never a bucket."""
    return _start() if is_remote(path) else path.parent


def _noted(name: str) -> Path | None:
    if name:
        Settings().set("folder", str(Path(name).parent))
    return Path(name) if name else None


def _filters(kinds: str) -> str:
    return f"{kinds};;{_ALL}" if kinds else _ALL


def existing_files(parent: QWidget, title: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(_start()), _ALL)
    return sorted(map(Path, names)) if names and _noted(names[0]) else []


def existing_file(parent: QWidget, title: str, kinds: str = "") -> Path | None:
    return _noted(QFileDialog.getOpenFileName(parent, title, str(_start()), _filters(kinds))[0])


def folder(parent: QWidget, title: str) -> Path | None:
    return _noted(QFileDialog.getExistingDirectory(parent, title, str(_start())))


def new_file(
    parent: QWidget, title: str, suggestion: str | Path, kinds: str = "", confirm: bool = True
) -> Path | None:
    """With `confirm`, the user has agreed to replace the file if it exists."""
    options = QFileDialog.Option(0) if confirm else QFileDialog.Option.DontConfirmOverwrite
    if is_remote(place := locate(suggestion)):
        suggestion = place.name
    name, _ = QFileDialog.getSaveFileName(
        parent, title, str(_start() / suggestion), _filters(kinds), options=options
    )
    return _noted(name)
