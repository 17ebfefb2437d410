"""The pages that add and change bugs.

Their `forms` yield plain records, which `saving` hands to kb.editing.
"""
