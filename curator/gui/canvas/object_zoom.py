"""Zooming to the selected objects, and back."""

from collections.abc import Callable

from PySide6.QtCore import QRectF

from curator.geometry import Box
from curator.gui.canvas.viewport import Viewport
from curator.gui.render.placement import Placement
from curator.layouts import Annotation

_MARGIN = 0.3
"""The share of an object's longer side that stays in view around it."""
_SMALLEST_SIDE = 8
"""In image pixels."""


def area_around(annotation: Annotation, indices: tuple[int, ...]) -> QRectF | None:
    """Return the part of the image that shows these objects well, or None if they are nowhere."""
    bounds = (annotation.instance(index).bounds() for index in indices)
    placed = [box for box in bounds if box is not None]
    return area_around_box(Box.around(placed)) if placed else None


def area_around_box(box: Box) -> QRectF:
    margin = _MARGIN * max(box.width, box.height, _SMALLEST_SIDE)
    return QRectF(box.left, box.top, box.width, box.height).adjusted(-margin, -margin, margin, margin)


class ObjectZoom:
    """Remembers the view from before a zoom, which may be a part of a crowd that the user had chosen."""

    def __init__(self, viewport: Viewport, fit_image: Callable[[], None]) -> None:
        self._viewport = viewport
        self._fit_image = fit_image
        self._is_zoomed = False
        self._before: Placement | None = None
        """None stands for the whole image."""

    def toggle(self, area: QRectF) -> None:
        """Zoom to an area; or go back, if that is what is on show."""
        if self._viewport.fitted_area == area:
            self.go_back()
        else:
            self.go_to(area)

    def go_to(self, area: QRectF) -> None:
        """Fill the view with an area of the image."""
        if not self._is_zoomed:
            self._before = None if self._viewport.is_fitted else self._viewport.placement
        self._viewport.fit(area)
        self._is_zoomed = True

    def go_back(self) -> None:
        """Return to the view from before the first zoom, if there has been one."""
        if self._is_zoomed and self._before is not None:
            self._viewport.place(self._before)
        elif self._is_zoomed:
            self._fit_image()
        self.forget()

    def forget(self) -> None:
        """Take the present view as the one to come back to."""
        self._is_zoomed = False
