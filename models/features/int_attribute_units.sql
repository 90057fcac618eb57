{{ config(materialized='cached_table') }}

{{ units_stated_in(ref('input_attributes'), 'given.code') }}
