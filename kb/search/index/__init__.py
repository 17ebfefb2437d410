"""What is kept of each bug for matching errors, in the same transaction as the bug."""

from kb.search.index.entries import analyse, compact, ensure_current, remove, update

__all__ = ["analyse", "compact", "ensure_current", "remove", "update"]
