"""Drawing with a model's help. This needs the extra `models`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from curator.api.model_runs import script_caller
from curator.api.refusals import naming_keywords
from curator.api.selection import Selection
from curator.api.shared import PathLike
from curator.document import Edit
from curator.document.tags import MODEL_LABELLED
from curator.errors import CuratorError
from curator.geometry import NOUNS, Box, Mask, Polygon, RotatedBox, Shape
from curator.layouts import Annotation, Editor, Label, Layout, painting
from curator.layouts.mean_shapes import fit_shape
from curator.layouts.outline_kinds import outline_kind, outlines_classes
from curator.layouts.skeletons import unpadded_skeleton
from curator.text import counted

if TYPE_CHECKING:
    from curator.models.catalogue import Model
    from curator.models.outlining import Prompt

_KINDS: dict[str, type[Shape]] = {"polygon": Polygon, "mask": Mask, "rotated": RotatedBox, "box": Box}


class Drawing(Selection):
    """The methods of `Records` that have a model draw. Each is one undo step, marked as a model's.

    The model stays loaded until the dataset is closed.
    """

    @naming_keywords()
    def outline(
        self,
        index: SupportsIndex,
        box: ArrayLike | None = None,
        inside: Sequence[ArrayLike] = (),
        outside: Sequence[ArrayLike] = (),
        class_: Label | None = None,
        object: int | None = None,
        kind: Literal["polygon", "mask", "rotated", "box"] | None = None,
        model: PathLike | None = None,
        download: bool = False,
    ) -> Shape:
        """Outline what a rough box or some points show, store that, and return the shape.

        It becomes a new object of `class_`, or else the shape of the existing `object`.
        """
        from curator.models.catalogue import SEGMENTER
        from curator.models.outlining import Outliner, shape_of

        stored_as = _kind_in(self.layout, kind)
        item = self[index]
        if object is not None:
            _require_object(item.annotation, object)
            box = item.annotation.instance(object).bounds() if box is None else box
        paints_class = outlines_classes(self.layout)
        if paints_class and (object is not None or not isinstance(class_, int)):
            raise CuratorError("This layout's masks are of classes. Give the value to paint as class_.")
        prompt = _prompt(box, inside, outside)

        outliner = Outliner(self._shared.worker, self._model(model or SEGMENTER, download), item.image)
        mask = outliner.mask(prompt)
        if mask.bounds() is None:
            raise CuratorError("The model sees no object there.")
        shape = shape_of(mask, stored_as, outliner.size)

        editor = Editor(item.frame)
        noun = NOUNS[stored_as]
        if paints_class and isinstance(class_, int):
            strokes = painting.paint_class(editor, mask, class_)
            edit = Edit.of_guess("Paint mask", item.number, editor, strokes=strokes)
        elif object is None:
            added = _add(editor, shape, class_)
            edit = Edit.of_guess(f"Add {noun}", item.number, editor, [added])
        else:
            editor.set_shape(object, shape)
            if class_ is not None:
                editor.set_class([object], class_)
            edit = Edit.of_guess(f"Set {noun}", item.number, editor, [object])
        self._accept_guess(edit)
        return shape

    @naming_keywords()
    def propose_landmarks(
        self, index: SupportsIndex, object: int = 0, model: PathLike | None = None, download: bool = False
    ) -> Shape:
        """Guess an object's landmarks from those of others nearby, store them, and return them."""
        from curator.models.catalogue import EMBEDDER
        from curator.models.landmark_proposals import find_examples, propose_landmarks

        spec = self.layout.landmarks
        item = self[index]
        count = (spec.count or item.annotation.points.shape[1]) if spec else 0
        if spec is None or not count:
            raise CuratorError("The layout does not say how many landmarks an object has.")
        if object or not spec.single:
            _require_object(item.annotation, object)
        count = len(unpadded_skeleton(spec, count, item.annotation.class_id(object)).points)
        document = self._shared.document
        guessed = frozenset(map(int, document.marks.get(MODEL_LABELLED, ())))
        examples = find_examples(document.snapshot, item.number, item.frame, object, count, guessed)
        embedder = self._model(model or EMBEDDER, download)
        guess = propose_landmarks(self._shared.worker, embedder, item.frame, object, examples)

        editor = Editor(item.frame)
        fit_shape(editor, object, guess.shape)
        self._accept_guess(Edit.of_guess("Place landmarks", item.number, editor, [object]))
        landmarks = editor.annotation.keypoints(object)
        assert landmarks is not None
        return landmarks

    def _model(self, name: PathLike, may_download: bool) -> Model:
        from curator.models.runner import get_model

        return get_model(self._shared.worker, str(name), script_caller(may_download))

    def _accept_guess(self, edit: Edit) -> None:
        self._shared.document.apply(edit)
        self._shared.document.share_marks()


def _add(editor: Editor, shape: Shape, class_: Label | None) -> int:
    return editor.put_box(shape, class_) if isinstance(shape, Box) else editor.add_object(shape, class_)


def _kind_in(layout: Layout, name: str | None) -> type[Shape]:
    """Find the kind of shape that is named, or the layout's best, and refuse one that it cannot store."""
    if name is not None and name not in _KINDS:
        raise CuratorError(f"An outline cannot be a “{name}”. The kinds are: {', '.join(_KINDS)}.")
    kind = outline_kind(layout) if name is None else _KINDS[name]
    if not layout.codec_of(kind) and not (kind is Mask and outlines_classes(layout)):
        raise CuratorError(f"This layout has no place for a {NOUNS[kind]}.")
    if outlines_classes(layout) and kind is not Mask:
        raise CuratorError("This layout's masks are of classes, so an outline can only be a mask.")
    return kind


def _prompt(box: ArrayLike | None, inside: Sequence[ArrayLike], outside: Sequence[ArrayLike]) -> Prompt:
    from curator.models.outlining import Click, Prompt

    if box is None and not len(inside):
        raise CuratorError("Give a rough box around the object, or a point inside it.")
    clicks = [Click(x, y) for x, y in np.asarray(inside, float).reshape(-1, 2).tolist()]
    clicks += [Click(x, y, includes=False) for x, y in np.asarray(outside, float).reshape(-1, 2).tolist()]
    return Prompt(None if box is None else Box.of(box), tuple(clicks))


def _require_object(annotation: Annotation, index: int) -> None:
    if not 0 <= index < len(annotation):
        raise CuratorError(
            f"There is no object {index}: the record has {counted(len(annotation), 'object')}."
        )
