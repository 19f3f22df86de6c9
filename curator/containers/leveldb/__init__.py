"""LevelDB, read from its files. The library itself rewrites every folder that it opens."""

from curator.containers.leveldb.database import FORMAT

__all__ = ["FORMAT"]
