"""Finds facts in what people wrote about a bug.

Start at `thread.with_mined_facts`. It makes `posts` of the description and comments, and runs one module for
each kind of fact, such as `fixes`, `errata` and `verifications`. A doubtful fact is marked as suggested.
"""
