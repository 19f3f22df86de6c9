"""python -m tests.support.stall_probe PATH [save] [stacks]

Starts Curator as its command does, and prints the loaded modules at the first painted thumbnails. Then it
scrolls, filters, steps through the editor and saves. A timer that should tick every millisecond shows how
long the GUI thread stalls. With `stacks`, each long stall prints what every thread was doing.
"""

import faulthandler
import gc
import json
import os
import sys
import time

_LATE = 0.04


def _until(phase, condition):
    yield phase
    while not condition():
        yield phase


def _wait(phase, seconds):
    due = time.perf_counter() + seconds
    yield from _until(phase, lambda: time.perf_counter() > due)


def _steps(window, preloader, saves):
    """Yields the phase that the window is in, once for each tick."""
    grid, session = window.pages.grid, window.session
    while not (session.is_open and grid.thumbnails.thumbnail(0)):
        yield None
    grid.viewport().repaint()
    print("shown", *sys.modules, flush=True)
    yield from _until("scanning", lambda: window.workspace.query_state.query and preloader.is_done)
    bar = grid.verticalScrollBar()
    for step in range(200):
        bar.setValue(bar.value() + 60 if step % 20 else bar.maximum() * step // 200)
        yield from _wait("scrolling", 0.016)
    for where in ("boxes > 0", ""):
        window.filter_bar.apply(where)
        yield from _until("filtering", lambda: window.is_idle)
    if saves:
        yield from _edit_and_save(window)


def _edit_and_save(window):
    from PySide6.QtWidgets import QApplication

    from curator.gui.menus import view_menu

    window.commands[view_menu.PAGE_EDITOR].trigger()
    yield from _until("editing", lambda: window.is_idle)
    for _ in range(5):
        window.commands["mirror"].trigger()
        yield from _until("editing", lambda: window.is_idle)
        window.session.record_selection.step(1)
        yield from _until("editing", lambda: window.is_idle)
    yield from _wait("editing", 2)  # The place is stored in the settings after a while.
    assert window.isWindowModified()
    window.commands["save"].trigger()
    yield from _until("saving", lambda: window.is_idle)
    yield from _wait("saving", 2)
    assert not window.isWindowModified() and QApplication.activeModalWidget() is None


def _peak_bytes():
    with open("/proc/self/status") as status:  # noqa: PTH123
        return next(int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM"))


def _probe(window, preloader, saves, prints_stacks):
    """Ticks from the moment that the window's event loop runs."""
    from PySide6.QtCore import Qt, QTimer

    window.resize(1360, 820)
    steps, stalls, peaks = _steps(window, preloader, saves), {}, {}
    phase, since = None, (0.0, 0.0)

    def now():
        return time.perf_counter(), time.thread_time()

    def tick():
        nonlocal phase, since
        last, before, since = phase, since, now()
        if last:
            stall, busy = (1000 * (end - start) for start, end in zip(before, since, strict=True))
            stalls[last] = max(stalls.get(last, 0), stall)
            if prints_stacks:
                if stall > 1000 * _LATE:
                    print(f"Stalled {stall:.0f} ms while {last}, {busy:.0f} ms of it busy\n", file=sys.stderr)
                faulthandler.dump_traceback_later(_LATE)
        phase = next(steps, "end")
        if last and phase != last:
            peaks[last] = _peak_bytes()
        if phase == "end":
            print(json.dumps({"stalls": stalls, "peaks": peaks}), flush=True)
            os._exit(0)
        if last is None:
            since = now()

    timer = QTimer(window, interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()


def main(path, options):
    """The application freezes the collector just before its event loop, which is our cue."""
    from curator import cli

    def begin():
        gc.freeze = freeze
        freeze()
        running = sys._getframe(1).f_locals
        sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
        _probe(running["window"], running["preloader"], "save" in options, "stacks" in options)

    freeze, gc.freeze = gc.freeze, begin
    sys.argv[1:] = [path]
    cli.main()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
