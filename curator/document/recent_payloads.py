"""A small cache of edited payloads."""

import threading
from collections import OrderedDict
from collections.abc import Hashable

_BYTES_PER_ENTRY = 256


class RecentPayloads:
    """A cache of bounded size, which forgets the oldest payloads first. Any thread may use it."""

    def __init__(self, most_bytes: int = 32 << 20) -> None:
        self._most_bytes = most_bytes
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
            while self._size > self._most_bytes and len(self._payloads) > 1:
                _, oldest = self._payloads.popitem(last=False)
                self._size -= len(oldest) + _BYTES_PER_ENTRY
