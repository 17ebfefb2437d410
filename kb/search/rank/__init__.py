"""Finds the bugs that are most like a paste, and the symptom of each that is closest.

`pairings.PasteSearch` drives the rest: `retrieval` picks candidates from the index, `stored_texts` loads
their profiles and symptoms, and `candidates` scores them, which gives a `ranking`. Earlier, while a long log
is read, `familiar_lines` keeps the lines that some symptom holds.

A profile is a bug's stored terms. It has parts: the title, the whole report, and each symptom.
"""
