"""The features in which Curator tells the next opening what a record's own values cannot show.

Zeros and empty lists do not say what they stand for. Each marker holds one text, and is part of users' data.
"""

CONVERTED_LAYOUT_MARKER = "image/layout"
"""Names the layout that a whole record was converted or imported to, pixels included."""
ADDED_LAYOUT_MARKER = "image/roi/layout"
"""Names the layout of a box that was added to a record. The pixels stayed as they were."""
LAYOUT_MARKERS = (ADDED_LAYOUT_MARKER, CONVERTED_LAYOUT_MARKER)
"""In order of precedence."""
SKELETON_MARKER = "image/skeleton"
"""Names the skeleton of the record's landmarks."""
SKELETON_DEFINITION_MARKER = "image/skeleton/definition"
"""Defines, in JSON, the skeletons that are not built in."""
SKELETON_GUESS_MARKER = "image/skeleton/guessed_from"
"""Says that the named skeleton is only a guess, and from what."""
SOURCE_PHOTO_MARKER = "image/source_photo"
"""Names the photo that a crop was cut from: its file name if it had one, "#", and a digest of its image."""
_SKELETON_MARKERS = (SKELETON_MARKER, SKELETON_DEFINITION_MARKER, SKELETON_GUESS_MARKER)
MARKERS = frozenset((*LAYOUT_MARKERS, *_SKELETON_MARKERS, SOURCE_PHOTO_MARKER))
