"""One id and one name for every class, whichever of the two the records give."""

from collections.abc import Mapping

from curator.exchange.writers.set_format import Losses

_NAMELESS = "object"


class Classes:
    """An id changes only if it is outside `allowed`."""

    def __init__(self, known: Mapping[int, str], losses: Losses, allowed: range = range(-(2**31), 2**31)):
        self.names = {id_: name for id_, name in known.items() if id_ in allowed}
        self._ids = {name: id_ for id_, name in reversed(self.names.items())}
        self._losses = losses
        self._allowed = allowed
        self._given: dict[int | str, int] = {}
        self._taken: set[int] = set()
        lowest = 0 if allowed.start == 0 else 1  # Only where ids are positions is 0 no background.
        self._next_id = max([lowest, *(id_ + 1 for id_ in self.names)])

    def id_of(self, id_: int | None, name: str | None) -> int:
        if id_ is None:
            name = name or _NAMELESS
            return self._ids[name] if name in self._ids else self._give(name, name)
        if id_ not in self._allowed or id_ in self._taken:
            new = self._give(id_, name or str(id_))
            self._losses.add(f"Class {id_} became {new}, because it cannot have its own id in this format")
            return new
        known = self.names.setdefault(id_, name or str(id_))
        self._ids.setdefault(known, id_)
        self._next_id = max(self._next_id, id_ + 1)
        if name and name != known:
            self._losses.add(f"Class {id_} is called “{known}”, so its other name “{name}” was left out")
        return id_

    def _give(self, key: int | str, name: str) -> int:
        if key not in self._given:
            new = self._next_id
            self._next_id += 1
            self._given[key] = new
            self.names[new] = name
            self._taken.add(new)
        return self._given[key]
