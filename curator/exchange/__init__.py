"""COCO, VOC, YOLO and the like, to and from records.

Reading: `recognition` finds the reader for some paths, and the reader makes `entries` with the help of a
`Survey` of the disk. A `source` pairs them with their `photos`, and `examples` makes up each record.
Writing: a writer takes records and streams out its files. `registry` lists the readers and writers.
"""

from curator.exchange.importing import open_set
from curator.exchange.recognition import is_annotation_set
from curator.exchange.registry import WRITERS
from curator.exchange.writers.set_format import OutputRecord, SetFormat

__all__ = ["WRITERS", "OutputRecord", "SetFormat", "is_annotation_set", "open_set"]
