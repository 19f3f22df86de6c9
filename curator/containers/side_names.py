"""The names of files that often lie beside records, and hold none."""

import re

_SIDE_FILE = re.compile(
    r".*\.(jsonl?|txt|pbtxt|prototxt|proto|names|csv|xml|ya?ml|toml|md|py|log"  # Text.
    r"|idx|index|tfindex|md5|sha256|crc|dvc"  # Indexes and checksums.
    r"|bak|tmp|part|jpe?g|png|zip|tar|tar\.gz|tgz)"
    r"|.*(~|-lock)"
)


def is_common_side_name(name: str) -> bool:
    """Tell whether a file name, in lower case, is that of a text, an index, a backup or the like."""
    return _SIDE_FILE.fullmatch(name) is not None
