"""Joins what the matcher found to what is on record about those bugs."""
