"""What Qt needs from a Linux system: a display and some shared libraries.

Without them Qt aborts the process with advice that misleads, so we look before importing it.
This module uses the standard library only.
"""

import ctypes
import importlib.util
import os
import re
import shlex
import shutil
import socket
import sys
from pathlib import Path

# The libraries that PySide6's wheels link to but do not bring, with their Debian packages.
# Fontconfig's package brings a font with it.
ALWAYS = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libX11.so.6": "libx11-6",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libdbus-1.so.3": "libdbus-1-3",
    "libzstd.so.1": "libzstd1",
    "libz.so.1": "zlib1g",
}
X11 = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb.so.1": "libxcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}
WAYLAND = {
    "libwayland-client.so.0": "libwayland-client0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
}

X11_SOCKETS = Path("/tmp/.X11-unix")

_PLATFORM_LIBRARIES = {"xcb": X11, "wayland": WAYLAND}
_DISPLAY_VARIABLES = {"xcb": "DISPLAY", "wayland": "WAYLAND_DISPLAY"}


def startup_problem() -> str | None:
    """Say in one line why no window can open here, or return None if one can."""
    return display_problem() or library_problem()


def display_problem() -> str | None:
    """Say why no display can be reached, or return None if one can."""
    if sys.platform != "linux" or _reachable_platforms():
        return None
    variables = [_DISPLAY_VARIABLES[platform] for platform in _wanted_platforms()]
    settings = [f"{name}={os.environ[name]}" for name in variables if os.environ.get(name)]
    if settings:
        cause = f"no display server answers at {' or '.join(settings)}"
    elif len(variables) == 1:
        cause = f"there is no display ({variables[0]} is not set)"
    else:
        cause = "there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set)"
    return f"Cannot open the window: {cause}. Use a desktop or ssh -X, or see curator --help for commands."


def library_problem() -> str | None:
    """Say how to install the libraries that Qt lacks, or return None if it lacks none."""
    missing = missing_libraries()
    if not missing:
        return None
    commands = install_commands(missing)
    if not commands:
        return f"Qt needs system libraries that are missing. Install the packages of {', '.join(missing)}."
    sudo = "" if os.geteuid() == 0 else "sudo "
    line = " && ".join(sudo + shlex.join(command) for command in commands)
    return f"Qt needs system libraries that are missing. Install them with: {line}"


def missing_libraries() -> list[str]:
    """List the fewest libraries to install for Qt to start. It needs only one of its platforms to work."""
    if sys.platform != "linux" or not _qt_is_from_wheel():
        return []
    choices = (_absent(_PLATFORM_LIBRARIES.get(platform, {})) for platform in _reachable_platforms())
    return _absent(ALWAYS) + min(choices, key=len, default=[])


def install_commands(libraries: list[str]) -> list[list[str]]:
    """List what root runs to install these libraries; nothing if the package manager is unknown."""
    if shutil.which("apt-get"):
        package_of = ALWAYS | X11 | WAYLAND
        packages = dict.fromkeys(package_of[library] for library in libraries)
        return [["apt-get", "update"], ["apt-get", "install", "-y", *packages]]
    if shutil.which("dnf"):
        # RPM finds a package by a library that it provides.
        return [["dnf", "install", "-y", *(f"{library}()(64bit)" for library in libraries)]]
    return []


def _wanted_platforms() -> list[str]:
    """List the platform plugins that Qt will try. The variable reads like "wayland-egl;xcb:option"."""
    entries = os.environ.get("QT_QPA_PLATFORM", "").lower().split(";")
    names = [re.split("[:-]", entry)[0] for entry in entries if entry]
    return list(dict.fromkeys(names)) or ["wayland", "xcb"]


def _reachable_platforms() -> list[str]:
    # Other platforms (offscreen, vnc, eglfs) need no server.
    probes = {"xcb": _x11_answers, "wayland": _wayland_answers}
    return [name for name in _wanted_platforms() if name not in probes or probes[name]()]


def _x11_answers() -> bool:
    display = os.environ.get("DISPLAY", "")
    local = re.fullmatch(r"(?:unix)?:(\d+)(?:\.\d+)?", display)
    if not local:
        # A server across the network could be slow to answer, so it is taken on trust.
        return ":" in display or display.startswith("/")
    path = X11_SOCKETS / f"X{int(local[1])}"
    return _listens(str(path)) or _listens(f"\0{path}")


def _wayland_answers() -> bool:
    if os.environ.get("WAYLAND_SOCKET"):
        return True
    name = os.environ.get("WAYLAND_DISPLAY")
    implied = any("wayland" in os.environ.get(hint, "") for hint in ("QT_QPA_PLATFORM", "XDG_SESSION_TYPE"))
    if not name and not implied:
        return False
    return _listens(str(Path(os.environ.get("XDG_RUNTIME_DIR", ""), name or "wayland-0")))


def _listens(address: str) -> bool:
    """Test a socket by connecting, because a server that crashed leaves its socket file behind."""
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(address)
        except BlockingIOError:
            return True  # There, but busy.
        except OSError:
            return False
    return True


def _qt_is_from_wheel() -> bool:
    """Say whether Qt came from PyPI. One from conda, Nix or the distribution finds its own libraries."""
    spec = importlib.util.find_spec("PySide6")
    return bool(spec and spec.origin and (Path(spec.origin).parent / "Qt" / "lib").is_dir())


def _absent(libraries: dict[str, str]) -> list[str]:
    return [library for library in libraries if not _loads(library)]


def _loads(library: str) -> bool:
    """Try to load a library. Qt is about to load the same ones, so the time is not lost."""
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
