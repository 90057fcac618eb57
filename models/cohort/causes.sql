{{ config(materialized='cached_view') }}

select distinct
    code as event,
    cause
from {{ ref('int_outcome_rules') }}
where code > 0
