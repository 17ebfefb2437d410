"""Reads runbooks and pages of known issues, written in Markdown.

Start at `pages.page_of`. `sections` makes a tree of the page and labels its text by the `headings`, and
`splitting` picks the sections that are problems. `symptoms` and `versions` read each of those. `folder`
follows a whole folder of pages.
"""
