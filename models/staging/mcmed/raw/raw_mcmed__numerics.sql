{{ config(materialized='raw_table') }}

select
    csn,
    measure,
    time,
    value,
    coalesce(source = 'Monitor' and value = 0, false) as is_artefact
from {{ source('mcmed', 'numerics') }}
where {{ is_wanted('measure', 'numerics') }}
