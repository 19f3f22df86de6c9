"""One file that carries edits, tags, notes, dismissals, the layout and the skeleton to another person."""

from curator.document.review.reader import Review, is_review, read_review, take_review
from curator.document.review.stored import SUFFIX
from curator.document.review.writer import review_text, write_review

__all__ = ["SUFFIX", "Review", "is_review", "read_review", "review_text", "take_review", "write_review"]
