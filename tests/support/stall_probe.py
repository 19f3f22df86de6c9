"""python -m tests.support.stall_probe PATH [save]

Starts Curator as its command does, prints a line at the first painted thumbnails, and then scrolls, filters
and saves. A timer that should tick every millisecond shows how long the GUI thread stalls.
"""

import gc
import json
import os
import sys
import time


def _steps(window, saves):
    """Yields the phase that the window is in, once for each tick."""
    from PySide6.QtWidgets import QApplication

    def until(phase, condition):
        while not condition():
            yield phase

    grid, session = window.pages.grid, window.session
    yield from until(None, lambda: session.is_open and grid.thumbnails.thumbnail(0))
    grid.viewport().repaint()
    print("shown", flush=True)
    yield from until("scanning", lambda: window.workspace.query_state.query is not None and window.is_idle)
    bar = grid.verticalScrollBar()
    for step in range(200):
        bar.setValue(bar.value() + 60 if step % 20 else bar.maximum() * step // 200)
        due = time.perf_counter() + 0.016
        yield from until("scrolling", lambda due=due: time.perf_counter() > due)
    for where in ("boxes > 0", ""):
        window.filter_bar.apply(where)
        yield from until("filtering", lambda: window.is_idle)
    if saves:
        window.commands["mirror"].trigger()
        yield from until("saving", lambda: window.is_idle)
        assert window.isWindowModified()
        window.commands["save"].trigger()
        yield from until("saving", lambda: window.is_idle)
        assert not window.isWindowModified() and QApplication.activeModalWidget() is None


def _peak_bytes():
    with open("/proc/self/status") as status:  # noqa: PTH123
        return next(int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM"))


def _probe(saves):
    """Ticks from the moment that the window's event loop runs."""
    from PySide6.QtCore import Qt, QTimer

    from curator.gui.app.window import Window

    (window,) = Window.all
    window.resize(1360, 820)
    steps, stalls, peaks = _steps(window, saves), {}, {}
    phase, since = None, 0.0

    def tick():
        nonlocal phase, since
        if phase:
            peaks[phase] = _peak_bytes()
            stalls[phase] = max(stalls.get(phase, 0), 1000 * (time.perf_counter() - since))
        was_launching, since = phase is None, time.perf_counter()
        if (phase := next(steps, "end")) == "end":
            print(json.dumps({"stalls": stalls, "peaks": peaks}), flush=True)
            os._exit(0)
        since = time.perf_counter() if was_launching else since

    timer = QTimer(window, interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()


def main(path, saves):
    """The application freezes the collector just before its event loop, which is our cue."""
    from curator import cli

    freeze = gc.freeze
    gc.freeze = lambda: (freeze(), _probe(saves))
    sys.argv[1:] = [path]
    cli.main()


if __name__ == "__main__":
    main(sys.argv[1], "save" in sys.argv[2:])
