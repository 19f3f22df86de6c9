import importlib.util
import re
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from curator.gui import preflight

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux is examined")


@pytest.fixture(autouse=True)
def sockets(monkeypatch):
    """A machine with every library and no display, whose sockets are all in a folder of ours."""
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "QT_QPA_PLATFORM", "XDG_SESSION_TYPE"):
        monkeypatch.delenv(name, raising=False)
    lack(monkeypatch)
    # The path of a socket must be short, and tmp_path is not.
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setattr(preflight, "X11_SOCKETS", Path(folder))
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        yield Path(folder)


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(address):
            server = stack.enter_context(socket.socket(socket.AF_UNIX))
            server.bind(str(address))
            server.listen()
            return server

        yield start


def lack(monkeypatch, *libraries, manager="apt-get", user=1000):
    monkeypatch.setattr(preflight, "_loads", lambda library: library not in libraries)
    monkeypatch.setattr(preflight.shutil, "which", lambda name: name if name == manager else None)
    monkeypatch.setattr(preflight.os, "geteuid", lambda: user)


def test_no_display_is_one_line():
    problem = preflight.startup_problem()
    assert "neither DISPLAY nor WAYLAND_DISPLAY is set" in problem
    assert "\n" not in problem


@pytest.mark.parametrize("platform", ["offscreen", "minimal", "vnc:size=800x600", "xcb;offscreen"])
def test_some_platforms_need_no_display(monkeypatch, platform):
    monkeypatch.setenv("QT_QPA_PLATFORM", platform)
    assert preflight.startup_problem() is None


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_other_systems_are_not_examined(monkeypatch, platform):
    lack(monkeypatch, "libGL.so.1")
    monkeypatch.setattr(preflight.sys, "platform", platform)
    assert preflight.startup_problem() is None


@pytest.mark.parametrize(
    ("variable", "value", "name"),
    [
        ("DISPLAY", ":7", "X7"),
        ("DISPLAY", "unix:7.0", "X7"),
        ("WAYLAND_DISPLAY", "wayland-1", "wayland-1"),
    ],
)
def test_a_local_server_must_be_running(monkeypatch, sockets, serve, variable, value, name):
    monkeypatch.setenv(variable, value)
    assert f"{variable}={value}" in preflight.startup_problem()
    server = serve(sockets / name)
    assert preflight.startup_problem() is None
    server.close()
    assert (sockets / name).exists()
    assert f"{variable}={value}" in preflight.startup_problem()


def test_an_x_server_may_have_only_an_abstract_socket(monkeypatch, sockets, serve):
    monkeypatch.setenv("DISPLAY", ":7")
    serve(f"\0{sockets}/X7")
    assert preflight.startup_problem() is None


def test_a_wayland_session_implies_its_default_socket(monkeypatch, sockets, serve):
    serve(sockets / "wayland-0")
    assert preflight.startup_problem() is not None
    monkeypatch.setenv("XDG_SESSION_TYPE", "wayland")
    assert preflight.startup_problem() is None


def test_a_forwarded_display_is_trusted_without_connecting(monkeypatch):
    monkeypatch.setattr(preflight, "_listens", pytest.fail)
    monkeypatch.setenv("DISPLAY", "localhost:10.0")
    assert preflight.startup_problem() is None


def test_a_malformed_display_is_named(monkeypatch):
    monkeypatch.setenv("DISPLAY", "0")
    assert "DISPLAY=0" in preflight.startup_problem()


def test_a_forced_platform_ignores_the_other_display(monkeypatch, sockets, serve):
    serve(sockets / "wayland-1")
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-1")
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    assert "(DISPLAY is not set)" in preflight.startup_problem()


@pytest.mark.parametrize(
    ("manager", "user", "ending"),
    [
        ("apt-get", 1000, ": sudo apt-get update && sudo apt-get install -y libegl1"),
        ("apt-get", 0, ": apt-get update && apt-get install -y libegl1"),
        ("dnf", 1000, ": sudo dnf install -y 'libEGL.so.1()(64bit)'"),
        ("unknown", 1000, "the packages of libEGL.so.1."),
    ],
)
def test_missing_libraries_come_with_their_command(monkeypatch, manager, user, ending):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    lack(monkeypatch, "libEGL.so.1", "libxcb-cursor.so.0", manager=manager, user=user)
    assert preflight.startup_problem().endswith(ending)


def test_one_working_platform_is_enough(monkeypatch, sockets, serve):
    lack(monkeypatch, "libxcb-cursor.so.0")
    serve(sockets / "X7")
    monkeypatch.setenv("DISPLAY", ":7")
    assert preflight.startup_problem().endswith("libxcb-cursor0")
    serve(sockets / "wayland-1")
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-1")
    assert preflight.startup_problem() is None


def test_the_table_holds_what_qt_links_to():
    qt = Path(importlib.util.find_spec("PySide6").origin).parent / "Qt"
    bundled = {path.name for path in (qt / "lib").iterdir()}
    runtime = {"libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "libgcc_s.so.1", "libstdc++.so.6"}
    for module, table in [("Core", {}), ("Gui", {}), ("DBus", {}), ("XcbQpa", preflight.X11)]:
        binary = (qt / "lib" / f"libQt6{module}.so.6").read_bytes()
        linked = {name.decode() for name in re.findall(rb"\0(lib[\w+.-]+\.so\.\d+)(?=\0)", binary)}
        assert linked - bundled - runtime <= (preflight.ALWAYS | table).keys()


def test_asking_does_not_import_qt(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    code = "import sys; from curator.gui import preflight; preflight.startup_problem(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "PySide6" not in modules
