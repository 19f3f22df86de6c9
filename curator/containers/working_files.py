"""The framing of an export's working files. It is TFRecord's, so those records need no new checksums."""

from curator.containers import tfrecord
from curator.containers.checksums import FOOTER, HEADER
from curator.containers.source import Batch
from curator.containers.tfrecord import frame

__all__ = ["FOOTER", "FRAMING", "HEADER", "frame", "has_frames"]

FRAMING = tfrecord.FORMAT.new_form()


def has_frames(batch: Batch) -> bool:
    """Tell whether a batch's buffer can be copied into a working file as it is."""
    return batch.framing is not None and batch.framing.container == FRAMING.container
