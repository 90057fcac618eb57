{{ config(materialized='raw_table') }}

-- Mapped items only.
select
    stay_id,
    itemid,
    charttime,
    storetime,
    valuenum,
    case when {{ is_mapped('itemid', 'chartevents', "concept in ('airway_device', 'ventilator_mode')") }} then value end as text,
    {{ says_intubated('value') }} as is_intubated
from {{ source('mimiciv', 'chartevents') }}
where {{ is_mapped('itemid', 'chartevents') }}
