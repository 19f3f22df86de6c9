"""Curator: see, correct and export training data where it lies. `curator.open` is the way in."""

from typing import TYPE_CHECKING, Any

from curator.errors import CuratorError
from curator.version import VERSION

if TYPE_CHECKING:
    from curator.api import Item, Records, diff, export_all, new, open

__version__ = VERSION
__all__ = ["CuratorError", "Item", "Records", "diff", "export_all", "new", "open"]


def __getattr__(name: str) -> Any:
    """The API is imported on first use, so that the command line starts without it."""
    if name not in __all__:
        raise AttributeError(f"module 'curator' has no attribute '{name}'")
    from curator import api

    return getattr(api, name)
