"""The review file with which a copied command sees what only the window knows."""

import hashlib
from pathlib import Path

from curator import folders
from curator.arrays import Ints
from curator.document import Snapshot
from curator.document.review import SUFFIX, review_text
from curator.errors import explaining

_CHOSEN = "chosen"
CHOSEN_CONDITION = f"has_tag('{_CHOSEN}')"


def store_review(snapshot: Snapshot, chosen: Ints | None) -> Path:
    """Write the unsaved edits into the data folder, with the records that `CHOSEN_CONDITION` selects."""
    text = review_text(snapshot, {} if chosen is None else {_CHOSEN: chosen})
    path = folders.data("command-reviews", hashlib.sha256(text.encode()).hexdigest()[:16] + SUFFIX)
    with explaining(f"write {path}"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    return path
