"""MTCNN's kinds of crop, and how much each overlaps its face, as IoU."""

POSITIVE = 1
NEGATIVE = 0
PART = -1
LANDMARK = -2
POSITIVE_FROM = 0.65
PART_FROM = 0.4
NEGATIVE_BELOW = 0.3
