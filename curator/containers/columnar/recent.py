"""The pieces of tables that were read last. All sources share one limit, however many are open."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Any

MAX_BYTES = 256 << 20
_LEAST_BYTES = 1 << 20
"""What a small piece counts as, because its reader holds buffers too."""

_entries: OrderedDict[tuple[object, Hashable], tuple[Any, int]] = OrderedDict()
_lock = threading.Lock()


class Recent:
    """One source's part of the cache."""

    def get(self, key: Hashable) -> Any:
        """Return what was kept under a key, or None."""
        with _lock:
            if (self, key) not in _entries:
                return None
            _entries.move_to_end((self, key))
            return _entries[self, key][0]

    def keep(self, key: Hashable, value: object, size: int) -> None:
        """Keep a value, and forget the oldest. The newest stays even if it alone is past the limit."""
        with _lock:
            _entries[self, key] = value, max(size, _LEAST_BYTES)
            total = sum(size for _, size in _entries.values())
            while total > MAX_BYTES and len(_entries) > 1:
                total -= _entries.popitem(last=False)[1][1]

    def clear(self) -> None:
        with _lock:
            for entry in [entry for entry in _entries if entry[0] is self]:
                del _entries[entry]
