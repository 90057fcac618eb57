"""Build on Spark: `layer` writes its input, `build` runs dbt there, and `fetch` brings the results home."""
