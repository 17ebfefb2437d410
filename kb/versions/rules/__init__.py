"""The rules behind a verdict. A wrong "fixed" is the worst error, so doubt never leads there.

Start at `any_version.judge`. It asks `own_branch` about a build, which falls back on `other_branches`.
`in_ranges` then weighs the affected ranges against that verdict, and `nearest_fix` adds the release to
upgrade to.
"""
