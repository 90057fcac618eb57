{{ config(materialized='cached_view') }}

select distinct
    code as event,
    cause
from {{ ref('input_outcomes') }}
where outcome = {{ quoted(setting('outcome')) }} and code > 0
