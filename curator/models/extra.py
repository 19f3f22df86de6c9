"""Whether the `models` extra is installed, and how to add it."""

import sys
from importlib import invalidate_caches
from importlib.util import find_spec

from curator import folders
from curator.errors import CuratorError

_LIBRARIES = ("torch", "transformers", "huggingface_hub")


def is_installed() -> bool:
    """Look for the extra's libraries, without importing them."""
    invalidate_caches()  # They may have been added while Curator runs.
    return all(find_spec(name) for name in _LIBRARIES)


def install_command() -> str:
    """The command that adds the extra to the Python that is running."""
    project = folders.resources().parent
    if (project / "pyproject.toml").is_file():
        return f'{_quoted(sys.executable)} -m pip install -e "{project}[models]"'
    return f'{_quoted(sys.executable)} -m pip install "record-curator[models]"'


def require_extra() -> None:
    if not is_installed():
        raise CuratorError(f"Running a model needs the extra “models”. Add it with: {install_command()}")


def _quoted(path: str) -> str:
    return f'"{path}"' if " " in path else path
