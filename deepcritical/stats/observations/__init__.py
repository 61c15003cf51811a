"""Analyses of a table with one row for each observation: the user's own data."""
