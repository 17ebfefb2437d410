"""Reads and writes the product's own formats.

`records` handles JSON Lines, with what only `exported` bases hold, and `foreign_json` keeps other programs'
JSON out. `spreadsheet` reads a team's own CSV.
"""
