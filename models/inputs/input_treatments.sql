{{ config(materialized='cached_view') }}

{{ input_table('treatments', switch='treatments') }}
