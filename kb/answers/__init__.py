"""Joins what the matcher found to what is on record about those bugs.

`kb.search` gives an `Answer`, which holds the failures of a paste and their matches. `full_report.report_of`
turns it into the `kb.report.schema.Report` that the page, the API and the commands all show. It adds the
person's product and version (`user_setup`), what each bug means for those (`version_advice`, `upgrades`), and
each bug's workaround and fixes (`details`, `discussion`).

`uploads` and `files` prepare files for the matcher. `folded_log` and `log_map` lay the log out on the page,
and `customer_replies` gathers what support may pass on.
"""
