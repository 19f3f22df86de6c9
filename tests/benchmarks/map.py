"""Laying out the map, and moving about in a million points."""

import subprocess
import sys
import tempfile
from pathlib import Path
from time import sleep

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from curator.embeddings.vectors import Embeddings
from curator.gui.app.application import Application
from tests.benchmarks import workloads
from tests.benchmarks.measuring import best
from tests.gui import driver
from tests.gui.dialogs import Script

MILLION, WIDTH, MOVES = 1_000_000, 384, 40
_COLD = """
import sys, numpy as np
from curator.embeddings.map_layout import Embeddings, lay_out
lay_out(Embeddings("", np.load(sys.argv[1], mmap_mode="r"), np.arange(10_000)))
"""


def write_vectors(path, count):
    """100 overlapping clusters, which span 32 dimensions."""
    random = np.random.default_rng(0)
    centres = random.standard_normal((100, 32), np.float32)
    axes = random.standard_normal((32, WIDTH), np.float32)
    vectors = np.lib.format.open_memmap(path, "w+", np.float16, (count, WIDTH))
    for start in range(0, count, 10_000):
        offsets = random.standard_normal((10_000, 32), np.float32)
        vectors[start : start + 10_000] = (random.choice(centres, 10_000) + offsets) @ axes
    return vectors


def frames_a_second(ui, view, button):
    """Drag round a circle, and paint after each move."""
    surface = view.viewport()
    turns = np.linspace(0, 2 * np.pi, MOVES)
    radius = 150 if button == driver.LEFT else 20
    path = [
        surface.rect().center() + QPoint(int(radius * np.cos(at)), int(radius * np.sin(at))) for at in turns
    ]

    def drag():
        for point in path:
            ui.mouse(QTest.MouseAction.MouseMove, surface, point, Qt.MouseButton.NoButton)
            QApplication.processEvents()

    def release():
        ui.mouse(QTest.MouseAction.MouseRelease, surface, path[-1], button)
        ui.settle()

    ui.mouse(QTest.MouseAction.MousePress, surface, path[0], button)
    time = best(drag, repeats=1)
    return f"{MOVES / time.wall:.0f} frames/s (CPU {MOVES / time.cpu:.0f})", best(release, repeats=1)


def in_the_window(embeddings):
    ui = driver.Driver(Script())
    ui.drop(workloads.small())
    workspace = ui.window.workspace
    workspace.model_state.attach({embeddings.kind: embeddings})
    ui.settle()

    def show():
        ui.press("Ctrl+6", wait=False)
        while not ui.window.is_idle:
            QApplication.processEvents()
            sleep(0.02)  # `QTest.qWait` would keep the GIL from the worker.

    shown = best(show, repeats=1)
    view = ui.window.pages.map.view
    panning, _ = frames_a_second(ui, view, driver.RIGHT)
    lassoing, filtered = frames_a_second(ui, view, driver.LEFT)
    ui.crash()
    ui.script.stop()
    return [
        ("Map of a million, until it is on show", shown, "target 2 min"),
        ("Pan a million points", panning, "target 30"),
        ("Lasso among them", lassoing, "target 30"),
        ("From the lasso's end to the filtered map", filtered),
    ]


def run():
    _application = QApplication.instance() or Application()
    with tempfile.TemporaryDirectory(dir=workloads.folder()) as folder:
        few = Path(folder, "few.npy")
        write_vectors(few, 10_000).flush()
        cold = best(lambda: subprocess.run([sys.executable, "-c", _COLD, few], check=True))
        vectors = write_vectors(Path(folder, "many.npy"), MILLION)
        rows = in_the_window(Embeddings("many.npy", vectors, np.arange(MILLION)))
    return [("Map of 10,000, as a whole process", cold, "target 3 s"), *rows]
