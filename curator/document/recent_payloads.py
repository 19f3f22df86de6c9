"""A small cache of edited payloads."""

import threading
from collections import OrderedDict
from collections.abc import Hashable

_MOST_BYTES = 32 << 20
_BYTES_PER_ENTRY = 256


class RecentPayloads:
    """It forgets the payloads that were stored longest ago. Any thread may use it."""

    def __init__(self) -> None:
        self._payloads: OrderedDict[Hashable, bytes] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> bytes | None:
        return self._payloads.get(key)

    def put(self, key: Hashable, payload: bytes) -> None:
        with self._lock:
            if key in self._payloads:
                self._size -= len(self._payloads.pop(key)) + _BYTES_PER_ENTRY
            self._payloads[key] = payload
            self._size += len(payload) + _BYTES_PER_ENTRY
            while self._size > _MOST_BYTES and len(self._payloads) > 1:
                _, oldest = self._payloads.popitem(last=False)
                self._size -= len(oldest) + _BYTES_PER_ENTRY
