{{ config(materialized='ephemeral') }}

select
    stay_id,
    'feature' as source,
    name as code,
    value,
    category,
    0 as measured_seconds
from {{ ref('stg_meds__descriptions') }}
where name != 'age'
union all by name
select
    stay_id,
    'feature' as source,
    feature as code,
    unit,
    value,
    -- A value with no time holds for the whole record.
    coalesce(measured_seconds, 0) as measured_seconds,
    known_seconds
from {{ ref('stg_meds__values') }}
where is_static
