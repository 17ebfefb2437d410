"""The `match` command. Nothing here loads Django or numpy, so against a server it starts at once.

`command.run` takes the `arguments`, opens the `files`, asks a base, and prints the reply in one of the
`formats`. The base is either a `server`, which gets the files redacted and zipped by `packing`, or the local
one of `kb.management.commands.match`.
"""
