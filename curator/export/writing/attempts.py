"""Paths for a job's output. A cluster may run one job twice at once, so each attempt has its own."""

import secrets
from pathlib import Path

from curator.jobs.cluster import Unseen


def attempt_path(path: Path) -> Path:
    """A path with the same name, in a new folder beside it. It goes when the staging folder does."""
    folder = path.parent / secrets.token_hex(8)
    try:
        folder.mkdir()  # Not its parents: an attempt that outlives the export must not bring them back.
    except FileNotFoundError as error:
        raise Unseen(f"the export's working folder {path.parent} does not exist.") from error
    return folder / path.name
