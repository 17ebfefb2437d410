"""The lists of bugs with their downloads and feeds, and the pages about releases, errata and upgrades.

Every list comes from `kb.browsing.filters.BugFilter`. `sections` shows the start of one inside another page.
"""
