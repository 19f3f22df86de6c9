"""Drawing with a model's help: outlines from clicks, and landmarks from other objects.

The models' own modules are imported on first use, so that starting up does not pay for them.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from curator.document import Edit
from curator.document.tags import MODEL_LABELLED
from curator.errors import CuratorError
from curator.geometry import Box, Mask, Shape
from curator.geometry.conversions import NOUNS
from curator.gui.commands import drawing, landmarks, masks, viewing
from curator.gui.commands.annotation_features import ask_to_relabel
from curator.gui.commands.context import Context
from curator.gui.commands.model_access import has_extra, with_model
from curator.gui.commands.outlines import with_place_for
from curator.gui.state.current_record import LoadedRecord
from curator.gui.state.view_state import Page
from curator.jobs import Progress
from curator.layouts import Editor, painting
from curator.layouts.mean_shapes import fit_shape

if TYPE_CHECKING:
    from curator.gui.canvas.tools.outline import OutlineTool
    from curator.models.catalogue import Model
    from curator.models.landmark_proposals import Guess


# Outlines


def outline(context: Context) -> None:
    """Take up the tool that outlines new objects. It stays on, from record to record."""
    from curator.gui.canvas.tools.outline import ClassOutlineTool, OutlineTool

    def start(model: Model) -> None:
        if context.workspace.model_state.outlines_classes:
            context.view.brush.suggest_class_value()
            tool: OutlineTool = ClassOutlineTool(
                context.workspace, context.parent, model, partial(_paint_class, context)
            )
        else:
            tool = OutlineTool(context.workspace, context.parent, model, partial(_add_object, context))
        if context.view.tools.current.may_stop():
            _take_up(context, tool)
            context.session.object_selection.select([])  # So that a digit is for the next object.
            tool.resume(is_new_record=True)

    _with_segmenter(context, start)


def outline_selected(context: Context) -> None:
    """Have the model outline the selected object from its box, or tighten that box."""
    from curator.gui.canvas.tools.outline import ObjectOutlineTool
    from curator.models.outlining import Prompt

    session = context.session
    index = session.object_selection.only
    record = session.shown
    assert record is not None
    box = None if index is None else record.frame.annotation.instance(index).bounds()
    if index is None or box is None or not box.area() > 0:
        raise CuratorError("Select one object that has a box.")
    if context.workspace.model_state.outlines_classes:
        raise CuratorError("This layout's masks are of classes, so an object cannot have one.")

    def replace_shape(shape: Shape) -> bool:
        editor = record.editor_in(session.snapshot)
        editor.set_shape(index, shape)
        verb = "Tighten" if isinstance(shape, Box) else "Set"
        _apply(context, Edit.of_guess(f"{verb} {NOUNS[type(shape)]}", record.number, editor, [index]))
        return True

    def start(model: Model) -> None:
        if _is_still_wanted(context, record):
            tool = ObjectOutlineTool(context.workspace, context.parent, model, replace_shape)
            context.view.tools.use(None)
            tool.resume(is_new_record=True)
            tool.draft.add(Prompt(box))
            _take_up(context, tool)

    _with_segmenter(context, start)


def choose_kind(context: Context, kind: type[Shape]) -> None:
    """Choose what an outline is stored as. If the records have no place for it, offer to add one."""

    def choose() -> None:
        context.workspace.model_state.chosen_outline_kind = kind
        context.view.tools.changed.emit()

    with_place_for(context, kind, choose)


def _with_segmenter(context: Context, then: Callable[[Model], None]) -> None:
    from curator.models.catalogue import SEGMENTER

    state = context.workspace.model_state
    if state.outlines_classes:
        with_model(context, SEGMENTER, then)
    elif has_extra(context):
        with_place_for(context, state.outline_kind, partial(with_model, context, SEGMENTER, then))


def _take_up(context: Context, tool: OutlineTool) -> None:
    viewing.show_page(context, Page.EDITOR)
    context.view.tools.use(tool)


def _add_object(context: Context, shape: Shape) -> bool:
    session = context.session
    noun = NOUNS[type(shape)]
    spec = session.layout.boxes
    relabel = ask_to_relabel(context, spec, f"a {noun}") if spec else lambda editor: None
    if relabel is None:
        return False
    is_chosen, class_ = drawing.choose_new_class(context, noun)
    if not is_chosen or session.shown is None:
        return False
    editor = Editor(session.shown.frame)
    relabel(editor)
    index = editor.put_box(shape, class_) if isinstance(shape, Box) else editor.add_object(shape, class_)
    if isinstance(shape, Mask):
        painting.erase_objects(editor, masks.giving_way(context), shape)
    _apply(context, Edit.of_guess(f"Add {noun}", session.shown.number, editor, [index]))
    session.object_selection.reveal([index])
    session.object_selection.select([index])
    return True


def _paint_class(context: Context, shape: Shape) -> bool:
    shown = context.session.shown
    value = context.view.brush.class_value
    assert isinstance(shape, Mask)
    if shown is None or value is None:
        raise CuratorError("Choose the class to paint first.")
    editor = Editor(shown.frame)
    strokes = painting.paint_class(editor, area=shape, value=value)
    _apply(context, Edit.of_guess("Paint mask", shown.number, editor, strokes=strokes))
    return True


# Landmarks


def propose_landmarks(context: Context) -> None:
    """Guess the selected object's landmarks from objects that have them, and show that for accepting."""
    from curator.gui.canvas.tools.guessed_landmarks import GuessedLandmarksTool
    from curator.models import landmark_proposals as proposals
    from curator.models.catalogue import EMBEDDER

    session = context.session
    record, spec = session.shown, session.layout.landmarks
    assert record is not None
    assert spec is not None
    index = _object_for_landmarks(context, record)
    count = len(landmarks.require_skeleton(session, index).points)
    relabel = ask_to_relabel(context, spec, "landmarks")
    if relabel is None:
        return
    worker = context.workspace.model_state.worker
    guessed = frozenset(map(int, session.document.marks.get(MODEL_LABELLED, ())))

    def work(model: Model, progress: Progress) -> Guess:
        examples = proposals.find_examples(
            record.snapshot, record.number, record.frame, index, count, guessed, progress.part(0, 0.1)
        )
        return proposals.propose_landmarks(
            worker, model, record.frame, index, examples, progress.part(0.1, 1)
        )

    def fitted(guess: Guess) -> Editor:
        editor = record.editor_in(session.snapshot)
        relabel(editor)
        fit_shape(editor, index, guess.shape)
        return editor

    def accept(guess: Guess) -> None:
        _apply(context, Edit.of_guess("Place landmarks", record.number, fitted(guess), [index]))
        session.status_message.emit("These landmarks are a guess: drag them into place.")

    def show(guess: Guess) -> None:
        if _is_still_wanted(context, record):
            with session.reporting_errors():
                annotation = fitted(guess).annotation
                tool = GuessedLandmarksTool(
                    session, context.view, annotation, index, guess.example_count, partial(accept, guess)
                )
                context.view.tools.use(tool)

    with_model(
        context, EMBEDDER, lambda model: session.jobs.start("Proposing landmarks", partial(work, model), show)
    )


def _object_for_landmarks(context: Context, record: LoadedRecord) -> int:
    spec = record.frame.layout.landmarks
    annotation = record.frame.annotation
    if spec is not None and spec.single:
        return 0
    selection = context.session.object_selection
    index = selection.only
    if index is None or index not in selection.movable or annotation.box(index) is None:
        raise CuratorError("Landmarks are proposed for a box. Select or draw one first.")
    return index


# Both


def _is_still_wanted(context: Context, record: LoadedRecord) -> bool:
    """Say whether the user is where they asked, now that the model is ready. If not, tell them."""
    shown = context.session.shown
    is_same = (
        shown is not None
        and shown.pixels is record.pixels
        and shown.frame.annotation.boxes.tobytes() == record.frame.annotation.boxes.tobytes()
        and len(shown.frame.annotation) == len(record.frame.annotation)
    )
    if is_same and context.view.page is Page.EDITOR and not context.view.tools.current.has_unstored_work:
        return True
    context.session.status_message.emit("You moved on before the model was ready, so its guess is not shown.")
    return False


def _apply(context: Context, edit: Edit) -> None:
    """Make an edit, unless it changes nothing."""
    if not edit.is_empty:
        context.session.apply(edit)
