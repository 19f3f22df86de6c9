"""The commands' names, apart from the parser, which paths alone can do without."""

from enum import StrEnum, auto


class Command(StrEnum):
    OPEN = auto()
    INFO = auto()
    SHOW = auto()
    STATS = auto()
    CHECK = auto()
    EVALUATE = auto()
    DIFF = auto()
    EXPORT = auto()
    ADD = auto()
    APPLY = auto()
    EMBED = auto()
    PREDICT = auto()
    DESKTOP = auto()
