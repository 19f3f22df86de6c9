"""What the mask tools paint with, and how masks are shown."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from curator.gui.state.session import Session
from curator.gui.state.settings import Settings

LARGEST_BRUSH = 999
_SIZE_STEP = 1.25


@dataclass(frozen=True)
class MaskStyle:
    """How masks are shown."""

    opacity: int = 45
    """In percent."""
    is_outline: bool = False
    """Whether only their edges are shown."""


class BrushState(QObject):
    """The brush and what it paints. Its size and the opacity last from one run to the next."""

    changed = Signal()

    def __init__(self, session: Session, settings: Settings) -> None:
        super().__init__(session)
        self._session = session
        self._settings = settings
        self._class_value: int | None = None
        session.opened.connect(lambda: self.choose_class_value(None))
        self.size = min(max(settings.get("brush_size", 20), 1), LARGEST_BRUSH)
        """Its width, in image pixels."""
        self.opacity = min(max(settings.get("mask_opacity", MaskStyle.opacity), 0), 100)

    @property
    def class_value(self) -> int | None:
        """The value that goes into the class mask, or None while the objects' masks are painted."""
        if not self._session.is_open or not self._session.layout.masks.classes:
            return None
        if self._class_value is None and not self._session.layout.masks.instances:
            return 1
        return self._class_value

    def choose_class_value(self, value: int | None) -> None:
        self._class_value = value
        self.changed.emit()

    def suggest_class_value(self) -> None:
        """If a class is needed and none is chosen, take the lowest in the mask. In many, that is 255."""
        plane = self._session.shown.class_plane if self._session.shown else None
        if self._class_value is None and self.class_value is not None and plane is not None:
            values = plane[plane > 0]
            self.choose_class_value(int(values.min()) if len(values) else 1)

    def set_size(self, size: int) -> None:
        self.size = min(max(size, 1), LARGEST_BRUSH)
        self._settings.set("brush_size", self.size)
        self.changed.emit()

    def step_size(self, by: int) -> None:
        """Make the brush a step wider, or with -1 narrower."""
        size = round(self.size * _SIZE_STEP**by)
        self.set_size(self.size + by if size == self.size else size)

    def set_opacity(self, percent: int) -> None:
        self.opacity = percent
        self._settings.set("mask_opacity", percent)
        self.changed.emit()
