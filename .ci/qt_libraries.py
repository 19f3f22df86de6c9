"""Install the system libraries that Qt lacks here, or say how to. The Makefile runs this."""

import os
import shlex
import shutil
import subprocess
import sys

from curator.gui import preflight


def root_prefix() -> list[str] | None:
    """What makes a command run as root without a password, or None if nothing does."""
    if os.geteuid() == 0:
        return []
    if shutil.which("sudo") and subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0:
        return ["sudo", "-n"]
    return None


def install(libraries: list[str]) -> None:
    prefix = root_prefix()
    if prefix is None:
        return
    for command in preflight.install_commands(libraries):
        print(shlex.join(prefix + command), flush=True)
        # One broken repository fails the update, yet the install that follows may well work.
        subprocess.run([*prefix, "env", "DEBIAN_FRONTEND=noninteractive", *command], check=False)


def main() -> None:
    if missing := preflight.missing_libraries():
        install(missing)
        # The loader reads its list of libraries once, so only a new process sees the new ones.
        verdict = "import sys; from curator.gui import preflight; sys.exit(preflight.library_problem())"
        sys.exit(subprocess.run([sys.executable, "-c", verdict], check=False).returncode)


if __name__ == "__main__":
    main()
