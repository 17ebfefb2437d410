"""What verification records add up to. Recording one is in kb.editing.verifying.

`rules` derives a state for each branch and platform from a bug's records, comparing their `builds`. `states`
loads those records, and stores the states for lists. The `queue` and the `sign_off` apply them to the bugs of
a release (`release_scope`), and `confidence` says what clean runs prove.
"""
