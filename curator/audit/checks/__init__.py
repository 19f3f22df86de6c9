"""The checks. A new one is a function from evidence to hits, and an entry in the registry."""

from curator.audit.checks.check import Check
from curator.audit.checks.registry import CHECKS, THRESHOLDS, read_thresholds, choose_checks

__all__ = ["CHECKS", "THRESHOLDS", "read_thresholds", "Check", "choose_checks"]
