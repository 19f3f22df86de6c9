"""The names that readers and writers must agree on."""

import re
import unicodedata

from curator.dataset.splits import SPLIT as SPLIT
from curator.messages.image import IMAGE_SUFFIX as IMAGE_SUFFIX

UNREAD_IMAGE_SUFFIX = re.compile(r"\.(hei[cf]|avif|jxl|cr[23]|nef|arw|dng|pfm)$", re.IGNORECASE)
FILE_NAME = "image/filename"
SOURCE_ID = "image/source_id"
LABEL_MAP = "label_map.pbtxt"
"""Written with the formats that know classes by name only, so that the ids come back."""
UNLABELLED_FOLDER = "_unlabelled"
UNUSED_CLASS = "unused_{}"
"""Fills a gap in YOLO's list of classes."""
FACE_POINTS = ("left_eye", "right_eye", "nose", "left_mouth", "right_mouth")
"""The five landmarks of the face sets, where left is the image's."""
IGNORED_CLASS = "__ignore__"
"""labelme's mark for a region that is neither an object nor the background. Its id is -1."""
VOC_FLAGS = ("truncated", "occluded", "difficult")


def class_name(value: object) -> str | None:
    """Clean a class name, so that outer spaces, or two encodings of an accent, do not make two classes."""
    if value is None:
        return None
    return unicodedata.normalize("NFC", str(value)).replace("\xa0", " ").strip() or None
