{{ config(materialized='raw_table') }}

-- Mapped items only.
select
    stay_id,
    itemid,
    charttime,
    storetime,
    valuenum,
    {{ says_intubated('value') }} as is_intubated
from {{ source('mimiciv', 'chartevents') }}
where {{ is_mapped('itemid', 'chartevents') }}
