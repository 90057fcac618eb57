"""Build a warehouse with dbt, know what in it is up to date, and read it."""
