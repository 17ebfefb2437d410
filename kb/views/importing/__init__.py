"""The pages for importing once, with a preview (`imports`), and for defining the `trackers` to sync."""
