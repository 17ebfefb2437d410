"""Knows what tools print, with one module of rules for each family of tools.

To teach it a new family, write a module with a list of `rule.Rule`, each of which gives one kind of line a
`kb.logs.roles.LineRole`. Put that list in `recognising.RULES`, above the general rules of `wording`, and
add samples to tests/logs/test_formats.py. If stored failures would now read differently, raise
`kb.logs.failures.FINGERPRINT_VERSION`.

A new prefix of lines belongs in `kb.logs.unwrap`, a stack frame in `kb.logs.frames`, and a CI system's
markers in `kb.logs.jobs.systems`.
"""
