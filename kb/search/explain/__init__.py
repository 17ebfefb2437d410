"""Shows a person why a failure is, or is not, a bug.

`sentences` gives the reason, `highlights` marks the words that the two share, and `differences` names those
that they do not. `kb.search.presenter` puts all three in a match.
"""
