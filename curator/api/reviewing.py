"""Tags and notes, and handing work to someone else."""

from __future__ import annotations

from pathlib import Path

from curator.api.refusals import naming_keywords
from curator.api.selection import Selection
from curator.api.shared import PathLike
from curator.document.edits_file import read_edits
from curator.document.review import read_review, take_review
from curator.export import handover
from curator.jobs import SILENT


class Reviewing(Selection):
    """The methods of `Records` that mark records, and that write and read edits files and reviews."""

    def tag(self, name: str, on: bool = True) -> None:
        """Put a tag on these records, or take it off. The tag "reviewed" marks them as reviewed."""
        self._shared.document.mark(name, self.numbers, on)
        self._shared.document.share_marks()

    def set_note(self, text: str) -> None:
        """Give these records a note. An empty one removes theirs."""
        self._shared.document.set_note(self.numbers, text)
        self._shared.document.share_marks()

    def export_edits(self, path: PathLike) -> None:
        """Write the whole dataset's unsaved edits as an edits file."""
        handover.export_edits(Path(path), self._shared.document.snapshot)

    @naming_keywords()
    def apply_edits(self, path: PathLike, skip_unmatched: bool = False) -> list[str]:
        """Make the edits of an edits file, as one undo step. Returns remarks on what did not match."""
        document = self._shared.document
        remarks: list[str] = []
        edit = read_edits(
            Path(path), document.snapshot, SILENT, lambda: self.layout, skip_unmatched, remarks.append
        )
        document.apply(edit)
        document.note_inputs(path)
        return remarks

    def export_review(self, path: PathLike) -> None:
        """Write the whole dataset's unsaved edits, tags, notes and layout as a review file."""
        self._shared.confirm_layout()
        document = self._shared.document
        handover.export_review(Path(path), document.snapshot, document.marks)

    @naming_keywords()
    def import_review(self, path: PathLike, skip_unmatched: bool = False) -> list[str]:
        """Take a review's edits, tags, notes and layout. Returns remarks on what did not match."""
        self._shared.confirm_layout()
        document = self._shared.document
        review = read_review(Path(path), document.snapshot, skip_unmatched=skip_unmatched)
        take_review(document, review)
        document.share_marks()
        document.note_inputs(path)
        return list(review.remarks)
