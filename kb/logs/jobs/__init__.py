"""Works out a CI job's structure, and from that which error most likely ended it.

`systems` lists each CI system's markers, and `steps` follows them through a log. `survival` sets aside the
errors that a passing test or a retry overcame. `causes` orders the rest, by the fitted `weights`.
"""
