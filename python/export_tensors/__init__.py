"""`python -m export_tensors`: the export on its own, after `dbt build`."""
