"""COCO, VOC, YOLO and the like, to and from records.

Importing: `recognition` finds the reader for some paths, the reader makes `entries` with the help of a
`Survey` of the disk, `examples` encodes them, and `importing` keeps the records in the `cache`. Exporting: a
writer takes records and streams out its files. `registry` lists the readers and writers.
"""

from curator.exchange.importing import import_set
from curator.exchange.recognition import is_annotation_set
from curator.exchange.registry import WRITERS
from curator.exchange.writers.set_format import OutputRecord, SetFormat

__all__ = ["WRITERS", "OutputRecord", "SetFormat", "import_set", "is_annotation_set"]
