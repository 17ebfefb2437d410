"""Opens the files that people send: archives, encodings and test reports. Nothing here uses Django.

Start at `bundle.Bundle`, which turns uploads into logs and test reports. It has `archives` unpack them,
through the `streams` that refuse decompression bombs. `layouts` says which files to leave out. `junit` reads
the test reports, after `dotnet` has rewritten .NET's formats as JUnit.
"""
