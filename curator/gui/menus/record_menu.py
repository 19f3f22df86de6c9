"""The Record menu: moving among records, and changing those that are selected."""

from functools import partial

from curator.gui.commands import (
    annotation_features,
    bulk,
    features,
    handover,
    records,
)
from curator.gui.menus import enabled as can
from curator.gui.menus import mode_actions
from curator.gui.menus.action import Action, Menu

PREVIOUS = Action(
    "previous",
    "&Previous Record",
    partial(records.step, by=-1),
    keys="A",
    when=can.have_record,
    icon="previous",
)
NEXT = Action(
    "next", "&Next Record", partial(records.step, by=1), keys="D", when=can.have_record, icon="next"
)
GO = Action("go", "&Go to Record…", records.go_to, keys="Ctrl+G", when=can.have_record)
FRAME_PREVIOUS = Action(
    "frame.previous", "Previous Frame", partial(records.step_frame, by=-1), keys=",", when=can.have_frames
)
FRAME_NEXT = Action(
    "frame.next", "Next Frame", partial(records.step_frame, by=1), keys=".", when=can.have_frames
)
LABEL = Action("label", "Set &Label…", records.choose_label, keys="Ctrl+L", when=can.relabel)
SPLIT = Action("split", "Move to Split…", records.choose_split, when=can.change_split)
DROP = Action(
    "drop",
    "&Drop or Restore",
    records.toggle_dropped,
    keys="X Ctrl+Del",
    when=can.edit_records,
    checked=can.is_dropped,
    icon="drop",
)
REVIEWED = Action(
    "reviewed",
    "Mark &Reviewed",
    records.toggle_reviewed,
    keys="Space",
    when=can.edit_records,
    checked=can.is_reviewed,
    icon="reviewed",
)
TAG = Action("tag", "&Tag…", records.choose_tag, keys="Ctrl+T", when=can.edit_records, icon="tag")
NOTE = Action("note", "Note…", handover.edit_note, keys="Ctrl+Shift+N", when=can.edit_records, icon="note")
MIRROR = Action("mirror", "&Mirror", records.mirror, keys="M", when=can.edit_image, icon="mirror")
BULK = Action("bulk", "&Change Many…", bulk.change_many, keys="Ctrl+B", when=can.edit_records)
IMAGE_REPLACE = Action("image.replace", "Replace &Image…", records.replace_image, when=can.edit_image)
IMAGE_SAVE = Action("image.save", "&Save Image As…", records.save_image, when=can.see_image)
FEATURE_ADD = Action("feature.add", "&Add Feature…", features.add, when=can.edit_records, icon="add")
FEATURE_EDIT = Action("feature.edit", "&Edit Feature…", features.edit, when=can.edit_feature)
FEATURE_RENAME = Action("feature.rename", "Rename &Feature…", features.rename, when=can.rename_feature)
FEATURE_REMOVE = Action("feature.remove", "Rem&ove Feature", features.remove, when=can.edit_feature)
ANNOTATE = Action(
    "annotate",
    "Add Annotation Feat&ures…",
    annotation_features.add_annotation_features,
    when=can.add_annotations,
)

MENU = Menu(
    "&Record",
    [
        PREVIOUS,
        NEXT,
        GO,
        Menu("Fram&es", [FRAME_PREVIOUS, FRAME_NEXT]),
        None,
        LABEL,
        SPLIT,
        DROP,
        REVIEWED,
        mode_actions.ADVANCE,
        TAG,
        NOTE,
        None,
        BULK,
        MIRROR,
        IMAGE_REPLACE,
        IMAGE_SAVE,
        None,
        Menu("&Features", [FEATURE_ADD, FEATURE_EDIT, FEATURE_RENAME, FEATURE_REMOVE]),
        ANNOTATE,
    ],
)
