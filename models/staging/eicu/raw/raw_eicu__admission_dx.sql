{{ config(materialized='raw_table') }}

select
    patientunitstayid as stay_id,
    admitdxpath as text,
    admitdxenteredoffset * 60 as measured_seconds,
    admitdxenteredoffset * 60 as known_seconds
from {{ source('eicu', 'admissionDx') }}
where {{ matches_any('admitdxpath', 'admissionDx') }}
