"""Build on Spark: `layer` writes its input, `ready_layer` reads it, and `fetch` brings the results home."""
