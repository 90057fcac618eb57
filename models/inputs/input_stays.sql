{{ config(materialized='cached_table') }}

{{ input_table('stays') }}
