{{ config(materialized='raw_table') }}

-- Its times of ventilation are left out: the end is always 0, and the start can be filled in afterwards.
select
    patientunitstayid as stay_id,
    airwaytype as text,
    respcarestatusoffset * 60 as measured_seconds,
    respcarestatusoffset * 60 as known_seconds
from {{ source('eicu', 'respiratoryCare') }}
where airwaytype is not null
