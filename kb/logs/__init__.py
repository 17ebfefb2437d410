"""Turns text into failures, and failures into terms. Nothing here uses Django.

Start at `reader.read_log`. `pieces` cuts a log up and redacts it, and `scanning` picks the lines that are
worth reading. `lines` parses each of those: `unwrap` strips its prefixes, and `formats` gives it a
`LineRole`. `continuation` gathers lines into a `Failure`, `repeats` folds the failures that recur, and `jobs`
puts the likeliest cause first. The result is a `ParsedLog`.

For matching, `words` splits a message into words and `terms` weighs them. `symptoms` finds the errors that a
bug report quotes, and `signatures` runs the patterns that a symptom's author wrote.
"""
