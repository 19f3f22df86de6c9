"""The names that readers and writers must agree on."""

import re

from curator.dataset.splits import SPLIT as SPLIT

IMAGE_SUFFIX = re.compile(r"\.(jpe?g|jfif|png|gif|bmp|webp|tiff?|p[pg]m|jp2)$", re.IGNORECASE)
FILE_NAME = "image/filename"
SOURCE_ID = "image/source_id"
LABEL_MAP = "label_map.pbtxt"
"""Written with the formats that know classes by name only, so that the ids come back."""
UNLABELLED_FOLDER = "_unlabelled"
UNUSED_CLASS = "unused_{}"
"""Fills a gap in YOLO's list of classes."""
VOC_FLAGS = ("truncated", "occluded", "difficult")
