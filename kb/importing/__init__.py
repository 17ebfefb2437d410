"""Import, sync and export.

`importer.Importer` takes what a source yields through four steps: `batching`, `preparing` on other cores,
`planning` against the stored bugs, and short turns at the writer's lock.
"""
