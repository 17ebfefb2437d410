"""Reads errata from `csaf` documents, which `client` can fetch, and from RPM's `updateinfo`."""
