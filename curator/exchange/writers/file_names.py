"""Names from the data as file names that stay in their folder and differ on every file system."""

import re
import unicodedata

_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*\u2028\u2029\ud800-\udfff\ufffe\uffff]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(\..*)?", re.IGNORECASE)
_MAX_BYTES = 180


class FileNames:
    """The names given out in one folder."""

    def __init__(self, *reserved: str) -> None:
        self._next_suffix = dict.fromkeys(map(_fold_name, reserved), 2)

    def claim(self, wanted: str) -> str:
        """Give out the safe and unused name that is nearest to `wanted`."""
        name = base = _make_safe(wanted)
        key = _fold_name(base)
        while _fold_name(name) in self._next_suffix:
            name = f"{base}-{self._next_suffix[key]}"
            self._next_suffix[key] += 1
        self._next_suffix[_fold_name(name)] = 2
        return name


def _make_safe(name: str) -> str:
    name = _FORBIDDEN.sub("_", name).encode()[:_MAX_BYTES].decode(errors="ignore")
    name = re.sub(r"^[.\s]+|[.\s]+$", "", name)
    return f"_{name}" if not name or _DEVICE.fullmatch(name) else name


def _fold_name(name: str) -> str:
    return unicodedata.normalize("NFD", name.upper().casefold())
