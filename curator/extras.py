"""Optional parts of Curator: whether one is installed, and how to add it."""

import sys
from dataclasses import dataclass
from importlib import invalidate_caches
from importlib.util import find_spec

from curator import folders
from curator.errors import CuratorError


@dataclass(frozen=True)
class Extra:
    """One of the extras in pyproject.toml."""

    name: str
    libraries: tuple[str, ...]
    """The modules that it brings."""
    missing_platforms: tuple[str, ...] = ()
    """The values of `sys.platform` for which its libraries are not made."""

    def is_installed(self) -> bool:
        """Look for the libraries, without importing them."""
        if all(map(find_spec, self.libraries)):
            return True
        invalidate_caches()  # They may have been added while Curator runs.
        return all(map(find_spec, self.libraries))

    def install_command(self) -> str:
        """Return the command that adds the extra to the Python that is running."""
        project = folders.resources().parent
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        if (project / "pyproject.toml").is_file():
            return f'{python} -m pip install -e "{project}[{self.name}]"'
        return f'{python} -m pip install "record-curator[{self.name}]"'

    def require(self, action: str) -> None:
        """Refuse an action, such as "Opening a.h5", unless the extra is installed."""
        if self.is_installed():
            return
        if sys.platform in self.missing_platforms:
            raise CuratorError(f"{action} needs the extra “{self.name}”, which is not made for this system.")
        raise CuratorError(f"{action} needs the extra “{self.name}”. Add it with: {self.install_command()}")
