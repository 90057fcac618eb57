{{ config(materialized='raw_table') }}

-- Single cells. The columns of totals repeat on every row of one time.
select
    patientunitstayid as stay_id,
    cellpath as text,
    cellvaluenumeric as value,
    intakeoutputoffset * 60 as measured_seconds,
    greatest(intakeoutputoffset, intakeoutputentryoffset) * 60 as known_seconds
from {{ source('eicu', 'intakeOutput') }}
