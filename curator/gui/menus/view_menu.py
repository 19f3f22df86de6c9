"""The View menu: what changes only what is on show."""

from functools import partial

from curator.gui.commands import (
    viewing,
)
from curator.gui.menus import enabled as can
from curator.gui.menus import mode_actions
from curator.gui.menus.action import Action, Menu
from curator.gui.menus.needs import Condition
from curator.gui.state.view_state import Dock, Page


def _page_action(page: Page, text: str, keys: str, icon: str, when: Condition = can.browse) -> Action:
    run = partial(viewing.show_page, page=page)
    return Action(
        f"page.{page.value}",
        text,
        run,
        keys=keys,
        when=when,
        checked=can.is_on(page),
        icon=icon,
        keeps_tool=page is Page.EDITOR,
    )


def _panel_action(dock: Dock, text: str, keys: str, icon: str = "") -> Action:
    return Action(
        f"panel.{dock.value}",
        text,
        lambda context: context.shell.toggle_dock(dock),
        keys=keys,
        when=can.browse,
        checked=can.shows_panel(dock),
        icon=icon,
        keeps_tool=True,
    )


def _theme_action(name: str) -> Action:
    run = partial(viewing.set_theme, name=name)
    return Action(f"theme.{name}", f"&{name.title()}", run, checked=can.has_theme(name), keeps_tool=True)


PAGE_GRID = _page_action(Page.GRID, "&Grid", "Ctrl+1", "grid")
PAGE_TABLE = _page_action(Page.TABLE, "&Table", "Ctrl+2", "table")
PAGE_EDITOR = _page_action(Page.EDITOR, "&Editor", "Ctrl+3", "editor")
PAGE_OBJECTS = _page_action(Page.OBJECTS, "&Object Grid", "Ctrl+4", "objects", can.see_crops)
PAGE_MAP = _page_action(Page.MAP, "&Map", "Ctrl+6", "map", can.see_map)
PAGE_BLOBS = _page_action(Page.BLOBS, "&Blobs", "", "layout", can.see_blobs)
PAGE_SCALARS = _page_action(Page.SCALARS, "&Scalars", "", "chart", can.see_scalars)

FILTER = Action(
    "filter",
    "Fi&lter",
    lambda context: context.shell.focus_filter(),
    keys="/ Ctrl+K",
    when=can.browse,
    icon="filter",
)
FILTER_CLEAR = Action(
    "filter.clear", "&Clear the Filter", viewing.clear_filter, keys="Ctrl+Shift+K", when=can.clear_filter
)

ZOOM_IN = Action(
    "zoom.in",
    "Zoom &In",
    lambda context: context.shell.zoom(1),
    keys="Ctrl++ Ctrl+= + =",
    when=can.browse,
    icon="zoom-in",
    keeps_tool=True,
)
ZOOM_OUT = Action(
    "zoom.out",
    "Zoom O&ut",
    lambda context: context.shell.zoom(-1),
    keys="Ctrl+- -",
    when=can.browse,
    icon="zoom-out",
    keeps_tool=True,
)
ZOOM_FIT = Action(
    "zoom.fit",
    "&Fit",
    lambda context: context.shell.zoom_to_fit(),
    keys="F Ctrl+F",
    when=can.zoom_to_fit,
    icon="fit",
    keeps_tool=True,
)
ZOOM_OBJECT = Action(
    "zoom.object",
    "&Zoom to Object",
    viewing.zoom_to_object,
    keys="Z",
    when=can.zoom_to_object,
    icon="zoom-object",
    keeps_tool=True,
)
ZOOM_ACTUAL = Action(
    "zoom.actual",
    "&Actual Size",
    lambda context: context.shell.zoom_to_actual_size(),
    keys="Ctrl+0",
    when=can.use_editor,
    keeps_tool=True,
)

PANEL_CHARTS = _panel_action(Dock.CHARTS, "C&harts", "Alt+6", "chart")
PANELS = [
    _panel_action(Dock.OUTLINE, "&Outline", "Alt+1"),
    _panel_action(Dock.OBJECTS, "O&bjects", "Alt+2"),
    _panel_action(Dock.FEATURES, "&Features", "Alt+3"),
    _panel_action(Dock.CHANGES, "&Changes", "Alt+4"),
    _panel_action(Dock.JOBS, "&Jobs", "Alt+5"),
    PANEL_CHARTS,
    _panel_action(Dock.FINDINGS, "F&indings", "Alt+7"),
]
PANEL_NEXT = Action(
    "panel.next",
    "&Next Panel",
    lambda context: context.shell.focus_next_panel(),
    keys="F6",
    when=can.browse,
    keeps_tool=True,
)
PANEL_RESET = Action(
    "panel.reset",
    "&Reset Panels",
    lambda context: context.shell.reset_docks(),
    when=can.browse,
    keeps_tool=True,
)
THEMES = [_theme_action(name) for name in ("system", "light", "dark")]

MENU = Menu(
    "&View",
    [
        PAGE_GRID,
        PAGE_TABLE,
        PAGE_EDITOR,
        PAGE_OBJECTS,
        PAGE_MAP,
        PAGE_BLOBS,
        PAGE_SCALARS,
        None,
        FILTER,
        FILTER_CLEAR,
        None,
        ZOOM_IN,
        ZOOM_OUT,
        ZOOM_FIT,
        ZOOM_ACTUAL,
        ZOOM_OBJECT,
        mode_actions.ZOOM_FOLLOWS,
        mode_actions.CAPTIONS,
        None,
        Menu("&Panels", PANELS),
        PANEL_NEXT,
        PANEL_RESET,
        Menu("T&heme", THEMES),
    ],
)
