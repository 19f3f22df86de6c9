"""What a plan does to each record, with its annotation kept true."""

from curator.export.transforms.rewrite_spec import RewriteSpec
from curator.export.transforms.rewrite_stats import LossRefused, RewriteStats
from curator.export.transforms.rewriter import Rewriter

__all__ = ["LossRefused", "RewriteSpec", "RewriteStats", "Rewriter"]
