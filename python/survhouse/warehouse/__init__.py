"""Raw files to DuckDB tables: find and check the files, run dbt, query the result."""
