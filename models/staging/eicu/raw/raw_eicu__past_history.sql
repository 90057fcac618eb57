{{ config(materialized='raw_table') }}

select
    patientunitstayid as stay_id,
    pasthistorypath as text,
    pasthistoryoffset * 60 as measured_seconds,
    greatest(pasthistoryoffset, pasthistoryenteredoffset) * 60 as known_seconds
from {{ source('eicu', 'pastHistory') }}
