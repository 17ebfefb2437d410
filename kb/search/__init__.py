"""Finds the known bugs in a paste.

Start at `lookup.match`. `words` answers a question in plain words, and `matcher.Matcher` answers an error:

1. `kb.logs` reads the text into failures, and `paste` makes a passage of each.
2. `rank` retrieves candidate bugs from the `index`, and pairs each passage with their closest symptoms.
3. `decide` compares each pairing and checks signatures, which gives the findings for each failure.
4. `presenter`, with `explain`, turns the findings into the `matches.Answer`.

Each stage sees the bugs through a `base.Base`, which knows who is asking.
"""
