"""Settings and dbt runs that build a warehouse, and connections that read it."""
