{{ config(materialized='raw_table') }}

select
    patientunitstayid as stay_id,
    cplitemvalue as text,
    cplitemoffset * 60 as measured_seconds,
    cplitemoffset * 60 as known_seconds
from {{ source('eicu', 'carePlanGeneral') }}
where cplgroup in ('Airway', 'Ventilation')
