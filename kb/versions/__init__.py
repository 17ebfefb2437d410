"""Reads and orders versions, and says whether one of them has a bug. Nothing here uses Django.

`schemes.parse` makes a `Version` of a text, with `suffixes` for each scheme's spellings. `typed` reads what a
person types, and `in_logs` what a log states. A bug's `evidence` is parsed into a `timeline`, from which
`rules` give a `verdict`. `spans` turns verdicts into ranges for the database, and `branch_tracks` for
drawing.

A branch is the releases that share two numbers, such as 4.11. A stream is a series of builds that can be
ordered only among themselves, such as a branch's nightlies or the packages for el8.
"""

from kb.versions.schemes import Scheme, branch_of, compare, in_order, parse, sort_key
from kb.versions.version import Version

__all__ = ["Scheme", "Version", "branch_of", "compare", "in_order", "parse", "sort_key"]
