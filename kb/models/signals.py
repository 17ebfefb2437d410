"""What a lower layer tells the layers above it. `kb.apps` lists the functions that each signal calls."""

from django.dispatch import Signal

# Sent with `kept` and `absorbed` before the latter bug is deleted, for tables outside the plain record.
bugs_merging = Signal()
# Sent inside the transaction that takes secrets out, with `rows`: the keys of the rewritten rows, by model.
secret_purged = Signal()
# Sent with `tracker` and `error`.
sync_failed = Signal()
