"""The Check menu: finding faults, and fixing or dismissing them."""

from functools import partial

from curator.gui.commands import (
    copies,
    findings,
)
from curator.gui.menus import compare_menu
from curator.gui.menus import enabled as can
from curator.gui.menus.action import Action, Menu

CHECK = Action(
    "check",
    "&Check",
    findings.run,
    keys="F7",
    when=can.browse,
    icon="check",
    purpose="Find broken boxes and landmarks, bad images and duplicates.",
)
CHECK_LEAKS = Action("check.leaks", "Find &Leaks…", copies.find_leaks, when=can.check_images)
SIMILAR = Action(
    "similar", "Find &Similar", findings.find_similar, keys="Ctrl+Shift+F", when=can.find_similar
)
FINDING_NEXT = Action(
    "finding.next",
    "&Next Finding",
    partial(findings.step, by=1),
    keys="J Ctrl+Shift+D",
    when=can.see_findings,
)
FINDING_PREVIOUS = Action(
    "finding.previous",
    "&Previous Finding",
    partial(findings.step, by=-1),
    keys="Shift+J Ctrl+Shift+A",
    when=can.see_findings,
)
FIX = Action("fix", "&Fix…", findings.fix, keys="Ctrl+Return", when=can.fix, icon="fix")
FIX_ALL = Action("fix.all", "Fix &All…", findings.fix_all, when=can.fix_all)
COMPARE = Action("compare", "C&ompare Copies…", copies.compare, when=can.compare)
DISMISS = Action("dismiss", "&Dismiss", findings.dismiss, keys="I", when=can.dismiss)
DISMISS_UNDO = Action(
    "dismiss.undo",
    "&Bring Back Dismissed",
    lambda context: context.workspace.audit_state.restore_dismissed(),
    when=can.undismiss,
)
THRESHOLDS = Action("check.thresholds", "&Thresholds…", findings.set_thresholds, when=can.browse)
CHECK_REPORT = Action("check.report", "Save &Report…", findings.save_report, when=can.see_findings)

MENU = Menu(
    "&Check",
    [
        CHECK,
        CHECK_LEAKS,
        SIMILAR,
        compare_menu.MENU,
        None,
        FINDING_NEXT,
        FINDING_PREVIOUS,
        FIX,
        FIX_ALL,
        COMPARE,
        DISMISS,
        DISMISS_UNDO,
        None,
        THRESHOLDS,
        CHECK_REPORT,
    ],
)
