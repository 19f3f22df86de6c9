"""How quickly the editor answers on crowded records: python -m tests.benchmarks.editor"""

import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QEvent, QObject
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from curator.gui.app.application import Application
from tests.gui.dialogs import Script
from tests.gui.driver import Driver
from tests.gui.outlined import polygon_record
from tests.support.datasets import detection_record, write_examples
from tests.support.masks import class_record, instance_record

SIZE = (1280, 720)
RECORDS, MOVES = 30, 120


def now():
    """In milliseconds: by the clock, and of this thread's CPU."""
    return 1000 * np.array([time.perf_counter(), time.thread_time()])


class Paints(QObject):
    """Notes when each paint of the canvas ends."""

    def __init__(self, canvas):
        super().__init__(canvas)
        self._canvas, self._ends = canvas, []
        canvas.viewport().installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() != QEvent.Type.Paint:
            return False
        self._canvas.viewportEvent(event)
        self._ends.append(now())
        return True

    def time(self, act, *arguments, **options):
        self._ends, start = [], now()
        act(*arguments, **options)
        while not self._ends:
            QApplication.processEvents()
        return self._ends[0] - start


def crowded(seed, count):
    random = np.random.default_rng(seed)
    corners = random.uniform(0, np.subtract(SIZE, 120), (count, 2))
    boxes = np.hstack([corners, corners + random.uniform(20, 120, (count, 2))])
    return detection_record(seed, boxes, SIZE, keypoints=False)


def outlined(seed, count):
    """A record of ragged outlines with 40 vertices each."""
    random = np.random.default_rng(seed)
    turns = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    circle = np.column_stack([np.cos(turns), np.sin(turns)])
    centres = random.uniform(80, np.subtract(SIZE, 80), (count, 1, 2))
    radii = random.uniform(15, 80, (count, 1, 1)) * random.uniform(0.8, 1, (count, len(turns), 1))
    return polygon_record(seed, [[ring] for ring in centres + radii * circle], SIZE)


@contextmanager
def editing(records):
    """A new user's window, with these records in the editor."""
    with tempfile.TemporaryDirectory() as folder:
        homes = {f"XDG_{kind}_HOME": f"{folder}/{kind}" for kind in ("CACHE", "CONFIG", "DATA", "STATE")}
        with patch.dict(os.environ, homes):
            ui = Driver(Script())
            try:
                ui.edit(write_examples(Path(folder, "data", "crowded.tfrecord"), records))
                yield ui, Paints(ui.canvas)
            finally:
                ui.script.stop()
                ui.crash()


def next_record(make, count):
    times = []
    with editing([make(seed, count) for seed in range(RECORDS + 1)]) as (ui, paints):
        for number in range(1, RECORDS + 1):
            times.append(paints.time(ui.press, "D", wait=False))
            assert ui.session.shown.number == number
            ui.settle()
    return np.median(times, axis=0)


def drag():
    with editing([crowded(0, 2000)]) as (ui, paints):
        surface, start, before = ui.canvas.viewport(), np.divide(SIZE, 2), ui.annotation.boxes
        places = [ui.on_canvas(start + 2 * step) for step in range(5, 5 + MOVES)]
        ui.mouse(QTest.MouseAction.MousePress, surface, ui.on_canvas(start))
        ui.settle()
        began = now()
        for place in places:
            paints.time(ui.mouse, QTest.MouseAction.MouseMove, surface, place)
        spent = now() - began
        ui.mouse(QTest.MouseAction.MouseRelease, surface, places[-1])
        assert (ui.annotation.boxes != before).any()
    return 1000 * MOVES / spent


def brush(make_record):
    """Frames a second while a brush of 100 pixels paints a 4K image, and milliseconds to store the stroke."""
    boxes = [(200, 200, 1900, 1900), (2100, 400, 3600, 2000)]
    with editing([make_record(0, boxes, (3840, 2160))]) as (ui, paints):
        ui.press("Tab", "B")
        ui.window.workspace.view.brush.set_size(100)
        surface = ui.canvas.viewport()
        places = [
            ui.on_canvas((400 + 25 * step, 1000 + 600 * np.sin(step / 15))) for step in range(MOVES + 1)
        ]
        ui.mouse(QTest.MouseAction.MousePress, surface, places[0])
        ui.settle()
        began = now()
        for place in places[1:]:
            paints.time(ui.mouse, QTest.MouseAction.MouseMove, surface, place)
        spent = now() - began
        storing = paints.time(ui.mouse, QTest.MouseAction.MouseRelease, surface, places[-1])
        assert ui.window.isWindowModified()
    return 1000 * MOVES / spent, storing


def brush_rows():
    for name, make_record in (("an instance", instance_record), ("a class", class_record)):
        (rate, cpu_rate), (clock, cpu) = brush(make_record)
        yield f"Brush on {name} mask, 4K", f"{rate:.0f} frames/s ({cpu_rate:.0f} by CPU time)", "60 frames/s"
        yield "Storing that stroke", f"{clock:.0f} ms ({cpu:.0f} ms of CPU)", ""


def run():
    """Rows of measure, result and target. With no display, set QT_QPA_PLATFORM=offscreen."""
    _application = QApplication.instance() or Application()
    clock, cpu = next_record(crowded, 300)
    outline_clock, outline_cpu = next_record(outlined, 100)
    rate, cpu_rate = drag()
    return [
        ("Next 1280×720 record, 300 boxes", f"{clock:.0f} ms ({cpu:.0f} ms of CPU)", "30 ms"),
        ("Next record, 100 outlines", f"{outline_clock:.0f} ms ({outline_cpu:.0f} ms of CPU)", "30 ms"),
        ("Dragging among 2,000 boxes", f"{rate:.0f} frames/s ({cpu_rate:.0f} by CPU time)", "60 frames/s"),
        *brush_rows(),
    ]


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    for row in run():
        print("{:36}{:40}target {}".format(*row))
