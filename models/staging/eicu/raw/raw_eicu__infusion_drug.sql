{{ config(materialized='raw_table') }}

-- Every row, because any of them shows that its hospital sends this file.
select
    patientunitstayid as stay_id,
    drugname as text,
    try_cast(drugrate as double) as rate,
    try_cast(patientweight as double) as weight,
    infusionoffset * 60 as measured_seconds,
    infusionoffset * 60 as known_seconds
from {{ source('eicu', 'infusionDrug') }}
