"""Reads changelogs and release notes.

`outline` splits one into releases and entries, `references` finds the bugs that each entry fixes, and
`releases` makes a product's record of both.
"""
