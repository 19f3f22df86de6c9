"""Offering the embeddings and predictions that a dataset had when it was last open."""

from functools import partial

from curator.document.attachments import Attachments
from curator.errors import CuratorError
from curator.gui.commands import embeddings
from curator.gui.commands.context import Context
from curator.gui.state.view_state import Dock
from curator.text import first_few

_BANNER = "remembered models"


def offer(context: Context) -> None:
    """Post a banner if anything is kept for the dataset that has just been opened."""
    memory = context.workspace.model_memory

    def post(key: object, titles: list[str]) -> None:
        if titles and memory.is_for_open_dataset(key) and not context.session.snapshot.attachments:
            text = f"Last time, this dataset had a model's results from {first_few(titles)}."
            offers = {"Use Them Again": partial(_use, context, key), "Forget": partial(_forget, context, key)}
            context.shell.post_banner(_BANNER, text, offers)

    memory.find(post)


def withdraw_offer(context: Context) -> None:
    context.shell.dismiss_banner(_BANNER)


def _forget(context: Context, key: object) -> None:
    withdraw_offer(context)
    context.workspace.model_memory.forget(key)


def _use(context: Context, key: object) -> None:
    session = context.session
    memory = context.workspace.model_memory
    if not session.downloads.permit("Using a model's results", partial(_use, context, key)):
        return

    def attach(attachments: Attachments) -> None:
        from curator.embeddings.opinions import opinions_of

        with session.reporting_errors():
            if not memory.is_for_open_dataset(key):
                raise CuratorError("These results are of the files as they were before. Bring them again.")
            session.document.share_marks()  # Attaching runs the checks, which need the rejections.
            context.workspace.model_state.attach(attachments, session.document.history.as_saved)
            if context.workspace.prediction_state.predictions:
                context.shell.show_dock(Dock.PREDICTIONS)
            elif opinions_of(session.snapshot):
                embeddings.show_suspects(context)

    def refuse(error: BaseException) -> None:
        if not isinstance(error, CuratorError):
            raise error
        session.refused.emit(str(error))

    withdraw_offer(context)
    memory.load(key, attach, refuse)
