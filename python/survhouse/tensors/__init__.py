"""Warehouse tables to arrays: fit on training rows, scale, mask, write, load."""
