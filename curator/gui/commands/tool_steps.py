"""The commands that the tool in use has a say in."""

from curator.gui.commands.context import Context


def undo(context: Context) -> None:
    """Take back the tool's latest step, or else the latest edit."""
    tool = context.view.tools.current
    if tool.can_go_back:
        tool.back()
        return
    completed = context.view.tools.completed
    edit = context.session.document.next_undo
    context.session.undo()
    if completed and completed[1] is edit:
        completed[0].reopen()


def redo(context: Context) -> None:
    """Repeat the step, or else the edit, that was taken back last."""
    tool = context.view.tools.current
    if tool.can_go_forward:
        tool.forward()
    elif tool.may_stop():
        context.session.redo()


def skip(context: Context) -> None:
    """Leave out the tool's next step."""
    context.view.tools.current.skip()


def finish(context: Context) -> None:
    """Store what the tool has, without its remaining steps."""
    context.view.tools.current.finish()
