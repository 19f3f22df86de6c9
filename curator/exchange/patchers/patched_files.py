"""The patches that one save makes to the files of an annotation set."""

from pathlib import Path

from curator.errors import CannotHold, CuratorError
from curator.exchange.changes import FileChanges
from curator.exchange.survey import FileDigest, Survey
from curator.text import MAX_TEXT_BYTES, read_bytes
from curator.text_patches.text_patch import TextPatch


class PatchedFiles:
    """All that one save does to a set's files. Each text is read once, and has one patch."""

    def __init__(self, survey: Survey) -> None:
        self.changes = FileChanges()
        self._survey = survey
        self._patches: dict[Path, TextPatch] = {}

    def read(self, path: Path) -> bytes:
        """Read a file. One that the records were made from must be as it was then."""
        self._survey.progress.check()
        data = read_bytes(path, MAX_TEXT_BYTES)
        digest = self._survey.digests.get(path)
        if digest not in (None, FileDigest.of(data)):
            raise CuratorError(f"{path} was changed by another program after it was opened.")
        return data

    def open(self, path: Path | None) -> TextPatch:
        """Return the patch of a file that exists."""
        assert path is not None
        if path not in self._patches:
            self._patches[path] = TextPatch(path, self.read(path))
        return self._patches[path]

    def open_or_start(self, path: Path, line_end: str = "\n") -> TextPatch:
        """Return the patch of a file, which is written even if it is new only once it has some text."""
        if path not in self._patches:
            self._patches[path] = TextPatch(path, self.read(path) if path.exists() else b"", line_end)
        return self._patches[path]

    def create(self, path: Path, text: str) -> TextPatch:
        """Start a file with this text, and return the patch of that."""
        if path.exists() or path in self._patches:
            raise CannotHold(f"{path} cannot be started, because another file has that name.")
        self.changes.writes[path] = text.encode()
        self._patches[path] = TextPatch(path, text.encode())
        return self._patches[path]

    def finish(self) -> FileChanges:
        """Work out the new bytes of every file that has changed."""
        changes = self.changes
        for path, patch in self._patches.items():
            if not patch.is_changed:
                continue
            target = changes.moves.pop(path, path)
            changes.writes[target] = patch.result()
            if target != path:
                changes.removals.append(path)
        return changes
