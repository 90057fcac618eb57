{{ config(materialized='raw_table') }}

-- Every row, because any of them shows that its hospital sends this file.
select
    patientunitstayid as stay_id,
    treatmentstring as text,
    treatmentoffset * 60 as measured_seconds,
    treatmentoffset * 60 as known_seconds
from {{ source('eicu', 'treatment') }}
