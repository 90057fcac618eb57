{{ config(materialized='cached_view') }}

{{ input_table('measurements', switch='timeseries') }}
