"""The datasets whose unsaved edits wait in a journal."""

from curator.document.journal.journal import Journal, stored_journals

_MOST_JOURNALS = 200
"""Only the latest are looked into, because the start page waits for the answer."""


def datasets_with_edits() -> list[list[str]]:
    """List the paths of each such dataset, latest first."""
    summaries = map(Journal.summary_of, stored_journals()[:_MOST_JOURNALS])
    return [summary.known.named_paths for summary in summaries if summary and summary.has_edits]
