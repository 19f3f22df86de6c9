"""The object grid: one tile for each box, by class unless sorted, so that a wrong class stands out."""

from curator.document import Snapshot
from curator.document.refs import ObjectRef, records_of
from curator.gui.browse.grid import Grid
from curator.gui.render.thumbnails import Thumbnail, make_crop
from curator.gui.state.object_listing import ObjectListing
from curator.gui.state.query_state import QueryState
from curator.gui.state.session import Session

_SIDE = 116


def _make_tile(snapshot: Snapshot, key: int, side: int, ratio: float, hidden_classes: object) -> Thumbnail:
    """Paint one box, even of a hidden class: the tile is there to show it."""
    box = ObjectRef.from_key(key)
    return make_crop(snapshot, box.record, box.object, side, ratio)


class ObjectGrid(Grid):
    """Shows an `ObjectListing`, and moves its selection."""

    record_of = staticmethod(records_of)
    make = staticmethod(_make_tile)

    def __init__(self, session: Session, query_state: QueryState, listing: ObjectListing) -> None:
        self._query_state = query_state
        super().__init__(session, _SIDE, listing.selection, "Objects by class")

    @property
    def empty_text(self) -> str:
        return "Scanning the dataset…" if self._query_state.query is None else "There are no boxes to show."
