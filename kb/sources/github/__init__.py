"""Reads GitHub: `issues` turns its JSON into reports, and `client` fetches that from a repository."""
