"""The `knownbugs` commands, each a module in `commands`.

Most begin with `database.prepare_database`, so any of them can be the first that is run. `serve` also answers
callers while it starts (`start_progress`), and runs the `background_process`.
"""
