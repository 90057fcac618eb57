{{ config(materialized='raw_table') }}

-- Mapped cells only. A cell is named by its label and its name together.
select
    patientunitstayid as stay_id,
    nursingchartcelltypevallabel || '|' || nursingchartcelltypevalname as code,
    nursingchartvalue as text,
    nursingchartoffset * 60 as measured_seconds,
    nursingchartentryoffset * 60 as known_seconds
from {{ source('eicu', 'nurseCharting') }}
where {{ is_mapped('code', 'nurseCharting') }}
