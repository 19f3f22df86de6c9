"""What lies beside the data, or among it, and would be stale after a save."""

from curator.save.side_files.dragon import keeping_positions
from curator.save.side_files.rewrite import Rewrite
from curator.save.side_files.updates import stage_updates

__all__ = ["Rewrite", "keeping_positions", "stage_updates"]
