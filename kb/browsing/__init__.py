"""Lists of bugs: their filters and counts, and what they say of releases and upgrades.

`index` keeps a `Listing` of each bug up to date, and everything else here reads those. `filters.BugFilter`
selects them by the values that `forms` has checked. `lists` makes a page of `rows`, with the counts of
`facets`. `heat_map`, `grouped_lists` and `upgrades` count the same listings by version. They read whole
columns through `scans`, in the numbers that `codes` gives their values.
"""
