"""Checks, duplicates and fixes."""

from curator.audit.checks import CHECKS, THRESHOLDS, Check, choose_checks, read_thresholds
from curator.audit.findings import WHOLE_DATASET, Finding, Findings
from curator.audit.fixes.apply import fix, fix_all
from curator.audit.fixes.kinds import Fix
from curator.audit.run import Audit, duplicate_groups, run_audit

__all__ = [
    "CHECKS",
    "THRESHOLDS",
    "WHOLE_DATASET",
    "Audit",
    "Check",
    "Finding",
    "Findings",
    "Fix",
    "choose_checks",
    "duplicate_groups",
    "fix",
    "fix_all",
    "read_thresholds",
    "run_audit",
]
