"""Reads Jira.

`rest` turns an issue in REST's shape into a report, with `adf` (Cloud) or `wiki` (Server) for its text.
`exports` translates CSV and XML into that shape first, and `client` follows a live search.
"""
