"""Getting a model ready: saying how to add the extra, and asking before a download."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication

from curator.gui.commands.context import Context
from curator.gui.widgets.message_boxes import ask

if TYPE_CHECKING:
    from curator.models.catalogue import Download, Model


def has_extra(context: Context) -> bool:
    """Say whether models can run. If not, tell the user how to add them."""
    from curator.models import extra

    if extra.EXTRA.is_installed():
        return True
    command = extra.EXTRA.install_command()
    detail = f"It adds PyTorch and transformers, which take 1 GB or more. Run this in a terminal: {command}"
    if ask(
        context.parent, "Running a model needs the extra “models”", detail, "Copy Command", refusal="Close"
    ):
        QGuiApplication.clipboard().setText(command)
    return False


def with_model(context: Context, name: str, then: Callable[[Model], object]) -> None:
    """Call `then` once the model is on this machine. It is never called if the user declines."""
    from curator.models.catalogue import Model, download_model, find_model

    if not has_extra(context):
        return
    session = context.session
    worker = context.workspace.model_state.worker
    document = session.document

    def use(found: Model | Download) -> None:
        if not session.is_open or session.document is not document:
            return
        if isinstance(found, Model):
            with session.reporting_errors():
                then(found)
        elif ask(context.parent, "Download the model?", _terms(found), "Download"):
            session.jobs.start("Downloading the model", partial(download_model, worker, found), use)

    session.jobs.start("Looking for the model", partial(find_model, worker, name), use)


def _terms(download: Download) -> str:
    return f"{download} is fetched once, and kept. It runs on this machine: your images are sent nowhere."
