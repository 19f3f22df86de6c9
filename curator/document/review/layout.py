"""Making a review's layout and skeleton work on this machine."""

import itertools
from dataclasses import replace

from curator.document.edits_file.placing import Notify
from curator.document.review.stored import StoredReview
from curator.document.snapshot import Snapshot
from curator.layouts import Layout
from curator.layouts.detection.widening import reading_of
from curator.layouts.skeletons import Skeleton, save_skeleton, skeletons
from curator.layouts.store import validate


def adapt_layout(review: StoredReview, snapshot: Snapshot, notify: Notify) -> Layout:
    """Return the review's layout with this machine's paths. If it adds nothing, the snapshot's own.

    A skeleton that the user lacks is added to theirs.
    """
    own = snapshot.layout
    layout = review.layout
    validate(layout)
    if own.image.root:
        layout = replace(layout, image=replace(layout.image, root=own.image.root))
    if layout.landmarks and review.skeleton:
        name = _install_skeleton(review.skeleton)
        layout = replace(layout, landmarks=replace(layout.landmarks, skeleton=name))
    if layout == own:
        return own

    # A save adds new classes to the label map, so one that disagrees must be let go.
    if own.class_names.items() <= layout.class_names.items():
        layout = replace(layout, label_map=own.label_map)
    elif not layout.class_names and reading_of(layout) == reading_of(own):
        return own
    else:
        notify("The review's class names differ from those that were in use here, and take their place.")
    if reading_of(layout) == reading_of(own):
        return replace(layout, origin=own.origin, evidence=own.evidence, gaps=own.gaps)
    return replace(layout, evidence=(f"This layout came with a review of {review.dataset}.",))


def _install_skeleton(skeleton: Skeleton) -> str:
    """Add a skeleton to the user's own, and return its name there. None of theirs is replaced."""
    named = skeleton
    numbers = itertools.count(2)
    while skeletons().get(named.name, named) != named:
        named = replace(skeleton, name=f"{skeleton.name} {next(numbers)}")
    if named.name not in skeletons():
        save_skeleton(named)
    return named.name
