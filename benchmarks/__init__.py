"""Timings, as ratios within one run. README.md lists them."""
