{{ config(materialized='raw_table') }}

-- Mapped labels only.
select
    patientunitstayid as stay_id,
    respchartvaluelabel as code,
    respchartvalue as text,
    respchartoffset * 60 as measured_seconds,
    respchartentryoffset * 60 as known_seconds
from {{ source('eicu', 'respiratoryCharting') }}
where {{ is_mapped('code', 'respiratoryCharting') }}
