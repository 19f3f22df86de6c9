"""`curator [PATH…]`"""

from typing import Annotated

from typer import Argument, Exit

from curator.cli.options import PATHS_HELP, LabelMap, LayoutName


def open_window(
    paths: Annotated[
        list[str] | None, Argument(metavar="[PATH…]", help=PATHS_HELP, show_default=False)
    ] = None,
    layout: LayoutName = None,
    label_map: LabelMap = None,
) -> None:
    """Open the window. This is what `curator` does with no command."""
    from curator.cli.launch import launch

    raise Exit(launch(paths or [], layout, label_map))
