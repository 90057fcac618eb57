{{ config(materialized='raw_table') }}

-- Mapped items only. An intubated patient is charted with a verbal score of 1, which only the text reveals.
select
    stay_id,
    itemid,
    charttime,
    storetime,
    valuenum,
    coalesce(value = 'No Response-ETT', false) as is_intubated
from {{ source('mimiciv', 'chartevents') }}
where {{ is_mapped('itemid', 'chartevents') }}
