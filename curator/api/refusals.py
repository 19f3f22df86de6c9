"""Refusals as a Python program meets them: with the keyword that would help."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from curator.errors import CuratorError, Remedy, explain

KEYWORDS = {
    Remedy.ALLOW_LOSS: "allow_loss=True",
    Remedy.ALLOW_REENCODING: "allow_loss=True",
    Remedy.OVERWRITE: "overwrite=True",
    Remedy.SKIP_DAMAGED: "skip_damaged=True",
    Remedy.SKIP_UNMATCHED: "skip_unmatched=True",
    Remedy.REVIEW: "Records.import_review",
    Remedy.SPLIT: "split=",
    Remedy.RESIZE: 'resize="WIDTHxHEIGHT"',
    Remedy.RENUMBER_CLASSES: "renumber_classes=True or remap_classes=",
    Remedy.CONVERT_LAYOUT: "to_layout=",
    Remedy.WRITE_DATUMS: 'format="lmdb"',
    Remedy.MAKE_SOURCES_ALIKE: "to_layout=, resize=, remap_classes=",
    Remedy.CHOOSE_LAYOUT: "layout= in curator.open",
    Remedy.LABEL_MAP: "label_map= in curator.open",
    Remedy.IMAGE_FOLDER: "image.root of layout= in curator.open",
    Remedy.SCHEMA: "proto= in curator.open",
    Remedy.EDIT_FEATURE: "Records.set",
    Remedy.PAIR_CLASSES: "classes=",
    Remedy.ALLOW_DOWNLOAD: "download=True",
    Remedy.START_FORMAT: "start_format=",
    Remedy.YOLO_LINES: "yolo_lines= in curator.open",
}


@contextmanager
def naming_keywords() -> Iterator[None]:
    """Add the keyword for its remedy to a refusal, unless a call further in has done so."""
    try:
        yield
    except CuratorError as error:
        if error.remedy in KEYWORDS and KEYWORDS[error.remedy] not in str(error):
            error.args = (explain(error, KEYWORDS),)
        raise
