{{ config(materialized='cached_view') }}

{{ input_table('reports', switch='radiology') }}
