"""An outline in the making: the user's prompts so far, and the model's answers to them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from curator.arrays import Pixels
from curator.errors import CuratorError
from curator.geometry import Mask
from curator.gui.state.model_state import ModelState
from curator.models.catalogue import Model
from curator.models.outlining import Outliner, Prompt


class OutlineDraft:
    """Asks the model in the background. Only the latest question is answered."""

    def __init__(
        self,
        models: ModelState,
        model: Model,
        changed: Callable[[], None],
        failed: Callable[[CuratorError], None],
    ) -> None:
        self._models = models
        self._model = model
        self._changed = changed
        self._failed = failed
        self._outliner: Outliner | None = None
        self._steps: list[Prompt] = []
        self._undone: list[Prompt] = []
        self.mask: Mask | None = None
        """The latest answer. While `is_waiting`, it is that of an earlier prompt."""
        self.is_waiting = False
        self.is_embedding = False
        """Whether the model is yet to see the image, which takes longer than an answer."""

    @property
    def prompt(self) -> Prompt:
        return self._steps[-1] if self._steps else Prompt()

    @property
    def has_begun(self) -> bool:
        return bool(self._steps)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def is_about(self, pixels: Pixels | None) -> bool:
        return self._outliner is not None and self._outliner.pixels is pixels

    def look_at(self, pixels: Pixels | None) -> None:
        """Start afresh on an image, unless it is the same one, and have the model embed it."""
        if self.is_about(pixels):
            return
        self._outliner = None
        self.clear()
        self._models.forget_questions()
        self.is_embedding = pixels is not None
        if pixels is not None:
            self._outliner = Outliner(self._models.worker, self._model, pixels)
            self._models.ask(self._outliner.prepare, self._take_ready, self._take_failure)
        self._changed()

    def add(self, prompt: Prompt) -> None:
        self._steps.append(prompt)
        self._undone.clear()
        self.ask()

    def undo(self) -> None:
        self._undone.append(self._steps.pop())
        self.ask()

    def redo(self) -> None:
        self._steps.append(self._undone.pop())
        self.ask()

    def clear(self) -> None:
        self._steps.clear()
        self._undone.clear()
        self.ask()

    def ask(self) -> None:
        """Ask about the prompt as it stands, in place of any earlier one."""
        if self.is_waiting:
            self._models.forget_questions()
        self.is_waiting = self.has_begun and self._outliner is not None
        if self.is_waiting and self._outliner is not None:
            self._models.ask(partial(self._outliner.mask, self.prompt), self._take_mask, self._take_failure)
        else:
            self.mask = None
            self.is_embedding &= len(self._models.questions) > 0
        self._changed()

    def _take_ready(self, _: None) -> None:
        self.is_embedding = False
        self._changed()

    def _take_mask(self, mask: Mask) -> None:
        self.mask = mask
        self.is_waiting = False
        self.is_embedding = False
        self._changed()

    def _take_failure(self, error: CuratorError) -> None:
        """Keep the prompt, so that it can be asked again. An older answer must not pass for its own."""
        self._models.forget_questions()
        self.mask = None
        self.is_waiting = False
        self.is_embedding = False
        self._changed()
        self._failed(error)
