"""The checks. A new one is a function from evidence to hits, and an entry in the registry."""

from curator.audit.checks.check import Check
from curator.audit.checks.registry import CHECKS, THRESHOLDS, choose_checks, read_thresholds

__all__ = ["CHECKS", "THRESHOLDS", "Check", "choose_checks", "read_thresholds"]
