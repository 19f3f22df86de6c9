"""The menus that change only what is on show."""

from functools import partial

from curator import desktop
from curator.gui.commands import viewing
from curator.gui.menus import enabled as can
from curator.gui.menus.action import Action as A
from curator.gui.menus.action import Menu
from curator.gui.state.view_state import Dock, Page

_PANELS = ("&Outline", "O&bjects", "&Features", "&Changes", "&Jobs", "C&harts", "F&indings")
_PANEL_ICONS = {"charts": "chart"}


def _panel(number: int, text: str) -> A:
    name = text.replace("&", "").lower()
    toggle = lambda w: w.shell.toggle_dock(Dock(name))  # noqa: E731
    icon = _PANEL_ICONS.get(name, "")
    return A(f"panel.{name}", text, toggle, f"Alt+{number}", can.browse, can.shows_panel(Dock(name)), icon)


VIEW = Menu(
    "&View",
    (
        *(
            A(
                f"page.{name}",
                f"&{name.title()}",
                partial(viewing.show_page, page=Page(name)),
                f"Ctrl+{number}",
                can.browse,
                can.is_on(Page(name)),
                name,
            )
            for number, name in enumerate(("grid", "table", "editor"), 1)
        ),
        A(
            "page.objects",
            "&Object Grid",
            partial(viewing.show_page, page=Page("objects")),
            "Ctrl+4",
            can.see_crops,
            can.is_on(Page("objects")),
            "objects",
        ),
        A(
            "page.blobs",
            "&Blobs",
            partial(viewing.show_page, page=Page("blobs")),
            "",
            can.see_blobs,
            can.is_on(Page("blobs")),
            "layout",
        ),
        A(
            "page.scalars",
            "&Scalars",
            partial(viewing.show_page, page=Page("scalars")),
            "",
            can.see_scalars,
            can.is_on(Page("scalars")),
            "chart",
        ),
        None,
        A("filter", "Fi&lter", lambda w: w.shell.focus_filter(), "/ Ctrl+K", can.browse, icon="filter"),
        A("filter.clear", "&Clear the Filter", viewing.clear_filter, "Ctrl+Shift+K", can.clear_filter),
        None,
        A(
            "zoom.in",
            "Zoom &In",
            lambda w: w.shell.zoom(1),
            "Ctrl++ Ctrl+= + =",
            can.browse,
            icon="zoom-in",
        ),
        A("zoom.out", "Zoom O&ut", lambda w: w.shell.zoom(-1), "Ctrl+- -", can.browse, icon="zoom-out"),
        A(
            "zoom.fit",
            "&Fit",
            lambda w: w.shell.zoom_to_fit(),
            "F Ctrl+F",
            can.is_on(Page("editor")),
            icon="fit",
        ),
        A(
            "zoom.actual",
            "&Actual Size",
            lambda w: w.shell.zoom_to_actual_size(),
            "Ctrl+0",
            can.is_on(Page("editor")),
        ),
        None,
        Menu("&Panels", tuple(_panel(number, text) for number, text in enumerate(_PANELS, 1))),
        A("panel.next", "&Next Panel", lambda w: w.shell.focus_next_panel(), "F6", can.browse),
        A("panel.reset", "&Reset Panels", lambda w: w.shell.reset_docks(), when=can.browse),
        Menu(
            "T&heme",
            tuple(
                A(
                    f"theme.{name}",
                    f"&{name.title()}",
                    partial(viewing.set_theme, name=name),
                    checked=can.has_theme(name),
                )
                for name in ("system", "light", "dark")
            ),
        ),
    ),
)

HELP = Menu(
    "&Help",
    (
        A("help.keys", "&Keys and Gestures", lambda w: w.shell.show_shortcuts(), "F1"),
        A(
            "help.desktop",
            "Show in the Applications &Menu",
            viewing.toggle_desktop_entry,
            when=lambda w: desktop.is_supported(),
            checked=lambda w: desktop.is_installed(),
        ),
        A("help.about", "&About Curator", viewing.about),
    ),
)
