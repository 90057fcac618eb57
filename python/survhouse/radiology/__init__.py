"""Radiology reports to one vector per row: find the model, encode, cache, average."""
