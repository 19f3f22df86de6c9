"""File dialogs. Records have any name or none, so no filter hides a file unless it is asked to."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from curator.gui.state.settings import Settings
from curator.remote import is_remote, locate

_ALL = "All files (*)"


def last_folder() -> Path:
    """Return the folder of the latest choice."""
    return Path(Settings().get("folder", str(Path.cwd())))


def folder_beside(path: Path) -> Path:
    """Return the folder where a copy of a file goes by default, which is never a bucket."""
    return last_folder() if is_remote(path) else path.parent


def _remember(name: str) -> Path | None:
    """Make the next dialog start beside this choice, and return it. An empty name means Cancel."""
    if not name:
        return None
    Settings().set("folder", str(Path(name).parent))
    return Path(name)


def _filters(kinds: str) -> str:
    return f"{kinds};;{_ALL}" if kinds else _ALL


def existing_files(parent: QWidget, title: str) -> list[Path]:
    """Ask for any number of files."""
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(last_folder()), _ALL)
    if names:
        _remember(names[0])
    return sorted(map(Path, names))


def existing_file(parent: QWidget, title: str, kinds: str = "") -> Path | None:
    """Ask for one file. `kinds` is a filter such as "Layouts (*.toml)"."""
    name, _ = QFileDialog.getOpenFileName(parent, title, str(last_folder()), _filters(kinds))
    return _remember(name)


def folder(parent: QWidget, title: str) -> Path | None:
    """Ask for a folder."""
    return _remember(QFileDialog.getExistingDirectory(parent, title, str(last_folder())))


def new_file(
    parent: QWidget, title: str, suggestion: str | Path, kinds: str = "", confirm: bool = True
) -> Path | None:
    """Ask where to write a file. With `confirm`, the user has agreed to replace one that exists."""
    options = QFileDialog.Option(0) if confirm else QFileDialog.Option.DontConfirmOverwrite
    place = locate(suggestion)
    if is_remote(place):
        suggestion = place.name
    name, _ = QFileDialog.getSaveFileName(
        parent, title, str(last_folder() / suggestion), _filters(kinds), options=options
    )
    return _remember(name)
