"""Decides whether a failure is a bug: by signatures, vetoes and one fitted model.

A failure and a symptom each become a `statements.Statement`. `alignment` lines the two up, `agreement`
measures them, and `vetoes` looks for a contradiction. `comparisons` makes a probability of all that.
`signatures` are checked separately, and `dismissals` overrule both. `findings` and `failure_findings` settle
the result for each failure, and `leftovers` splits off what a known bug does not explain.
"""
