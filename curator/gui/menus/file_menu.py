"""The menus for datasets and their records."""

from functools import partial

from curator.gui.commands import (
    documents,
    drawing,
    exporting,
    features,
    findings,
    layouts,
    preferences,
    records,
    saving,
)
from curator.gui.menus import enabled as can
from curator.gui.menus.action import Action as A
from curator.gui.menus.action import Menu

FILE = Menu(
    "&File",
    (
        A("open", "&Open…", documents.choose_files, "Ctrl+O", icon="open"),
        A("open.folder", "Open &Folder…", documents.choose_folder, "Ctrl+Shift+O", icon="folder"),
        A("open.url", "Open &URL…", documents.choose_url),
        A("open.sample", "Open Sa&mple", documents.open_sample, icon="sample"),
        Menu("Open &Recent", fill=documents.fill_recent),
        A("open.again", "Open Aga&in", documents.reopen, "F5", can.export),
        A("open.add", "A&dd Sources…", documents.choose_more, when=can.restructure),
        None,
        A("layout", "La&yout…", layouts.edit, "Ctrl+Shift+L", can.export, icon="layout"),
        A("open.label_map", "Apply &Label Map…", layouts.choose_label_map, when=can.browse),
        A("open.schema", "Apply .pro&to Schema…", layouts.choose_schema, when=can.export),
        None,
        A("save", "&Save", saving.save, "Ctrl+S", can.save, icon="save"),
        A("save.as", "Save &As…", saving.save_as, "Ctrl+Shift+S", can.export),
        A("export", "&Export…", exporting.export, "Ctrl+Shift+E", can.queue_exports, icon="export"),
        None,
        A("edits.apply", "A&pply Edits File…", documents.choose_edits, when=can.edit),
        A("edits.export", "E&xport Edits File…", documents.export_edits, when=can.have_edits),
        None,
        A("settings", "Settin&gs…", preferences.edit),
        None,
        A("window.new", "&New Window", lambda w: w.shell.new_window(), "Ctrl+N"),
        A("close", "&Close", documents.close_document, "Ctrl+W", can.browse),
        A("quit", "&Quit", lambda w: w.shell.close_all_windows(), "Ctrl+Q"),
    ),
)

RECORD = Menu(
    "&Record",
    (
        A(
            "previous",
            "&Previous Record",
            partial(records.step, by=-1),
            "A",
            can.have_record,
            icon="previous",
        ),
        A("next", "&Next Record", partial(records.step, by=1), "D", can.have_record, icon="next"),
        A("go", "&Go to Record…", records.go_to, "Ctrl+G", can.have_record),
        A("frame.previous", "Previous Frame", partial(records.step_frame, by=-1), ",", can.have_frames),
        A("frame.next", "Next Frame", partial(records.step_frame, by=1), ".", can.have_frames),
        None,
        A("label", "Set &Label…", records.choose_label, "Ctrl+L", can.relabel),
        A(
            "drop",
            "&Drop or Restore",
            records.toggle_dropped,
            "X Ctrl+Del",
            can.edit_records,
            can.is_dropped,
            "drop",
        ),
        A(
            "reviewed",
            "Mark &Reviewed",
            records.toggle_reviewed,
            "Space",
            can.edit_records,
            can.is_reviewed,
            "reviewed",
        ),
        A("tag", "&Tag…", records.choose_tag, "Ctrl+T", can.edit_records, icon="tag"),
        None,
        A("mirror", "&Mirror", records.mirror, "M", can.edit_image, icon="mirror"),
        A("image.replace", "Replace &Image…", records.replace_image, when=can.edit_image),
        A("image.save", "&Save Image As…", records.save_image, when=can.see_image),
        None,
        A("feature.add", "&Add Feature…", features.add, when=can.edit_records, icon="add"),
        A("feature.edit", "&Edit Feature…", features.edit, when=can.edit_feature),
        A("feature.rename", "Rename &Feature…", features.rename, when=can.rename_feature),
        A("feature.remove", "Rem&ove Feature", features.remove, when=can.edit_feature),
        A("annotate", "Add Annotation Feat&ures…", drawing.add_annotation_features, when=can.add_annotations),
    ),
)

CHECK = Menu(
    "&Check",
    (
        A("check", "&Check", findings.run, "F7", can.browse, icon="check"),
        A("check.leaks", "Find &Leaks…", findings.find_leaks, when=can.check_images),
        A("similar", "Find &Similar", findings.find_similar, "Ctrl+Shift+F", can.find_similar),
        None,
        A("finding.next", "&Next Finding", partial(findings.step, by=1), "J Ctrl+Shift+D", can.see_findings),
        A(
            "finding.previous",
            "&Previous Finding",
            partial(findings.step, by=-1),
            "Shift+J Ctrl+Shift+A",
            can.see_findings,
        ),
        A("fix", "&Fix…", findings.fix, "Ctrl+Return", can.fix, icon="fix"),
        A("fix.all", "Fix &All…", findings.fix_all, when=can.fix_all),
        A("compare", "C&ompare…", findings.compare, when=can.compare),
        A("dismiss", "&Dismiss", findings.dismiss, "I", can.dismiss),
        A(
            "dismiss.undo",
            "&Bring Back Dismissed",
            lambda w: w.workspace.audit_state.restore_dismissed(),
            when=can.undismiss,
        ),
        None,
        A("check.report", "Save &Report…", findings.save_report, when=can.see_findings),
    ),
)
