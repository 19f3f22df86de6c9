"""The journals that Curator 0.1 wrote for annotation sets. It edited a TFRecord copy in the cache folder."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from curator import folders
from curator.dataset import Dataset, Imported
from curator.document.journal.contents import Contents
from curator.document.journal.roster import Followed, follow, records_named
from curator.errors import CuratorError
from curator.layouts.store import built_in


def copy_path(imported: Imported) -> Path:
    """Return where the copy of a set was kept. Its journal is named after that."""
    paths = [*imported.paths, *filter(None, [imported.label_map])]
    names = json.dumps([str(path.resolve()) for path in paths])
    return folders.cache("imports", hashlib.sha256(names.encode()).hexdigest()[:24], "records")


def follow_copy(contents: Contents, copy: Path, dataset: Dataset) -> Followed:
    """Move the contents from the copy's records to the set's. Without that very copy, numbers must do."""
    with suppress(CuratorError), Dataset.open([copy]) as old:
        if old.fingerprint == contents.fingerprint:
            return _follow_records(contents, old, dataset)
    return Followed(contents, [], records_changed=True)


def _follow_records(contents: Contents, old: Dataset, new: Dataset) -> Followed:
    from curator.dataset.identities import identity_of, read_identities

    old.index()
    new.index()
    layout = built_in()["object-detection"]
    wanted = {number: identity_of(old, layout, number) for number in records_named(contents).tolist()}
    if len(old) == len(new) and all(identity_of(new, layout, at) == each for at, each in wanted.items()):
        return Followed(contents, [], records_changed=False)
    return follow(contents, wanted, read_identities(new, layout))
