"""Keeping the window's memory close to what it uses."""

import ctypes
import gc
import os
import sys

from PySide6.QtCore import QObject, QTimer

_THRESHOLDS = (2000, 10, 10)
_M_MMAP_THRESHOLD = -3
_M_ARENA_MAX = -8


def collect_from_timer(parent: QObject) -> None:
    """Collect cycles on the GUI thread only: destroying Qt objects on another can crash."""
    gc.disable()
    timer = QTimer(parent, interval=500)
    timer.timeout.connect(_collect_garbage)
    timer.start()


def share_one_heap() -> None:
    """Make all threads and Arrow use one heap, so that a scan reuses the last one's memory."""
    if sys.platform != "linux":
        return
    mallopt = getattr(ctypes.CDLL(None), "mallopt", None)
    if mallopt:
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, 4 << 20)  # Larger buffers go back to the system when they are freed.


def _collect_garbage() -> None:
    due = [generation for generation, count in enumerate(gc.get_count()) if count > _THRESHOLDS[generation]]
    if due:
        gc.collect(due[-1])
