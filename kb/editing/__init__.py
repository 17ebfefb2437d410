"""What people do to bugs. Pages and the API both call these.

Every change goes through `bugs.change_bug`, which checks it, joins it to what others have saved
(`conflicts`), and hands it to `kb.writing`. `duplicates`, `discussion` and `verifying` are particular
changes. A change that is stopped raises one of the `refusals`. `history` and `diffs` show what has changed.
"""
