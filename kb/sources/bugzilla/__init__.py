"""Reads Bugzilla.

`rest` turns a bug in REST's shape into a report. `exports` (XML and CSV), `page` (copied text) and
`saved_page` (HTML) each translate their form into that shape first. `client` follows a live `search`.
"""
