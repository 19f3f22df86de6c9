"""The ways of working that the user can switch on and off, and that last from one run to the next."""

from enum import Enum

from PySide6.QtCore import QObject, Signal

from curator.gui.state.settings import Settings


class Mode(Enum):
    """A switch. The values are its name in the settings."""

    POINTS_FOLLOW = "points_follow"
    """Landmarks move with their box."""
    ADVANCE = "advance"
    """Marking a record as reviewed, or dropping it, goes on to the next."""
    BOX_THEN_POINTS = "box_then_points"
    """A new box leads into placing its landmarks."""
    ZOOM_FOLLOWS = "zoom_follows"
    """The view zooms to each object that is selected."""
    CAPTIONS = "captions"
    """Boxes show their class."""
    MASK_OUTLINES = "mask_outlines"
    """Masks show only their edges."""
    EXCLUSIVE_MASKS = "exclusive_masks"
    """Pixels that are painted for one object are taken from the others."""
    SQUARE_BRUSH = "square_brush"


_ON_AT_FIRST = (Mode.POINTS_FOLLOW, Mode.BOX_THEN_POINTS, Mode.CAPTIONS)


class Modes(QObject):
    """The modes that are on."""

    changed = Signal()

    def __init__(self, parent: QObject, settings: Settings) -> None:
        super().__init__(parent)
        self._settings = settings
        self._on = {mode for mode in Mode if settings.get(mode.value, mode in _ON_AT_FIRST)}

    def is_on(self, mode: Mode) -> bool:
        return mode in self._on

    def toggle(self, mode: Mode) -> None:
        """Switch a mode, for this run and later ones."""
        self._on ^= {mode}
        self._settings.set(mode.value, self.is_on(mode))
        self.changed.emit()
