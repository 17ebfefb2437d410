"""Turns files and trackers' replies into plain records, without Django.

`recognition` hands a file to the reader that a `declaration.py` offers for it, and a `client` fetches from a
tracker. Both yield `entries`. `report_records` then mines a tracker's report into the record that is stored.
docs/sources.md shows how to add a source.
"""
