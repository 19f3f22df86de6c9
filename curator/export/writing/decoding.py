"""Records for the formats that are written from decoded ones: annotation sets, tables and arrays."""

from collections.abc import Iterator

from curator.arrays import Array
from curator.errors import Malformed, naming
from curator.exchange import OutputRecord
from curator.export.transforms import RewriteSpec, RewriteStats
from curator.export.transforms.working_record import WorkingRecord
from curator.export.writing.contents import Content
from curator.jobs import Progress
from curator.layouts import Layout


class Decoder:
    """Decodes the records of all the splits of an export, and counts what it leaves out."""

    def __init__(self, spec: RewriteSpec, layout: Layout, stats: RewriteStats) -> None:
        self._spec = spec
        self._layout = layout
        self._stats = stats
        self.count = 0
        """Of the records given out so far."""

    def items(
        self, content: Content, progress: Progress, *, need_images: bool = False
    ) -> Iterator[OutputRecord]:
        """Yield the records for a set or a table.

        Annotation sets list what they leave out, so an image that cannot be read is no refusal.
        """
        for item in self._decode(content, progress):
            with self._stats.skipping_undecodable(allowed=True):
                if need_images:
                    _ = item.frame.image.shape  # Raises for an image that cannot be read.
                self.count += 1
                yield item

    def images(self, content: Content, progress: Progress) -> Iterator[tuple[int, Array]]:
        """Each record's number and pixels."""
        for item in self._decode(content, progress):
            with (
                naming(f"{self._spec.name}, record {item.number}"),
                self._stats.skipping_undecodable(allowed=self._spec.plan.skip_damaged),
            ):
                array = item.frame.image.array()
                self.count += 1
                yield item.number, array

    def _decode(self, content: Content, progress: Progress) -> Iterator[OutputRecord]:
        """Decode each payload that can be.

        Records that were made from one cannot share its number, so then all are numbered afresh.
        """
        spec = self._spec
        for number, payload, key in content.records(progress):
            try:
                frame = WorkingRecord(self._layout, spec.message, payload).frame
            except Malformed:
                self._stats.losses.add_record([f"Entries that are no {spec.message.title}"])
                continue
            if spec.message.bookkeeping_feature not in frame.whole:
                yield OutputRecord(self.count if spec.multiplies else number, frame, key)
