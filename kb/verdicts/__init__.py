"""What stored bugs and releases say about versions. The rules that judge them are in `kb.versions`.

When a bug is written, `evidence_reader` gathers its family's evidence, and `version_records` stores that with
its spans. `stored` then gives a few bugs' verdicts for a page, and `by_verdict` filters whole lists by the
spans. `releases` says what a typed version means for one product, and `meanings` for each of them.
"""
