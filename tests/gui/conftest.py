"""Real windows. pytest-qt fails a test if any slot raises meanwhile."""

import pytest

from tests.gui.saved import parsed, write_pets


@pytest.fixture
def launch(qapp, user_folders):
    """Opens a window at each call, and returns its `Driver`."""
    from PySide6.QtCore import Qt

    from curator.gui.app.window import Window
    from curator.gui.widgets import theme
    from tests.gui.dialogs import Script
    from tests.gui.driver import Driver
    from tests.gui.leaks import forbid_leaks

    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    theme.apply_theme("light")
    with forbid_leaks():
        script = Script()
        yield lambda: Driver(script)
        for window in list(Window.all):
            window.shut_down(discard=False)
        script.stop()
    assert not script.failures
    assert not script.answers, "A dialog that was expected never opened"


@pytest.fixture
def ui(launch):
    return launch()


@pytest.fixture
def pets(tmp_path):
    """Three records, each with a cat and a dog that have five landmarks."""
    return write_pets(tmp_path)


@pytest.fixture
def saved(ui, tf):
    """Saves, and returns the records as TensorFlow reads them."""

    def save():
        ui.save()
        return parsed(tf, ui.session.document.dataset.paths[0])

    return save


@pytest.fixture
def saved_first(ui):
    """Saves, and returns the first record as protobuf reads it."""

    def save():
        ui.save()
        return parsed(None, ui.session.document.dataset.paths[0])[0]

    return save
