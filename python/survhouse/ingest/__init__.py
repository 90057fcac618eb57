"""Raw files: find them, bind their columns by header, verify them, and hand them to DuckDB."""
