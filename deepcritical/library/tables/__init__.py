"""Spreadsheets: any table as a DataFrame, study tables as rows, and extraction sheets as papers."""
