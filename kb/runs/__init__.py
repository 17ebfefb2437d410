"""CI runs, and what they show: sightings of known bugs, regressions, and failures that nothing explains.

A reported run enters at `recording.record`. That matches its logs for both audiences (`attribution`), stores
the text of each distinct failure once (`excerpts`), and saves an occurrence of each failure and a sighting of
each known bug. `regressions.review_sightings` then raises a regression for a sighting on a build that should
have the fix (`targets`), and QA's records confirm or end it (`confirmation`).

`background` does the rest later: it groups unknown failures (`grouping`) for the `inbox`, and matches earlier
runs again when bugs change (`rematching`). Pages read from `overview`, `sightings`, `run_lists` and
`verify_from_ci`. `job_answers` answers a job's files without recording them, and `sharing` saves an answer
under a link.
"""
