"""Where imported sets are kept, with what tells whether they are still true."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from curator import folders
from curator.exchange.survey import stamp_of
from curator.exchange.vocabulary import LABEL_MAP
from curator.jobs import Progress

VERSION = 2
MAX_BYTES = 32 << 30
_MANIFEST = "import.json"


@dataclass(frozen=True)
class Manifest:
    """What an import read and wrote, stored beside its records."""

    title: str
    notes: list[str]
    digest: str
    """Of everything that went into the records. While it stays the same, they are not written again."""
    outputs: dict[str, list[int]]
    inputs: dict[str, list[int]]
    """Stamps of the files and folders that were looked at. While they stay the same, nothing is read."""
    version: int = VERSION
    guesses: list[str] | None = None
    """What was said of files that are not Unicode. None if that was not recorded, so they are read again."""


class CacheSlot:
    """The cache folder of one set. It depends on the set's paths alone, so the journal finds it again."""

    def __init__(self, paths: Sequence[Path], label_map: Path | None) -> None:
        identity = json.dumps([str(path.resolve()) for path in (*paths, *filter(None, [label_map]))])
        self.folder = folders.cache("imports", hashlib.sha256(identity.encode()).hexdigest()[:24])
        self.records = self.folder / "records"
        self.label_map = self.folder / LABEL_MAP

    def manifest(self) -> Manifest | None:
        """Read the manifest. There is none unless the slot is whole and of this version."""
        with suppress(OSError, ValueError, TypeError, AttributeError):
            manifest = Manifest(**json.loads((self.folder / _MANIFEST).read_bytes()))
            if manifest.version == VERSION and manifest.outputs == self.outputs():
                (self.folder / _MANIFEST).touch()
                return manifest
        return None

    def outputs(self) -> dict[str, list[int]]:
        """The stamps of the files that the import wrote."""
        return {path.name: stamp_of(path) for path in (self.records, self.label_map)}

    def store(self, manifest: Manifest) -> None:
        (self.folder / _MANIFEST).write_text(json.dumps(asdict(manifest)), "ascii")

    def make_room(self) -> None:
        """Remove the other sets that were opened longest ago, until the rest fit the limit."""
        others = [path for path in self.folder.parent.glob(f"*/{_MANIFEST}") if path.parent != self.folder]
        total = 0
        for path in sorted(others, key=lambda each: stamp_of(each)[1:2], reverse=True):
            total += sum(stamp_of(path.with_name(self.records.name))[:1])
            if total > MAX_BYTES:
                shutil.rmtree(path.parent, ignore_errors=True)


def is_current(manifest: Manifest, progress: Progress) -> bool:
    """Whether all that the import looked at is unchanged."""
    if manifest.guesses is None:
        return False
    return all(stamp_of(path) == stamp for path, stamp in progress.over(list(manifest.inputs.items())))
