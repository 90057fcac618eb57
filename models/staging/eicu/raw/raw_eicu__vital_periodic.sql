{{ config(materialized='raw_table') }}

-- Kept wide: a row per value would nearly double the time to store it.
select
    patientunitstayid,
    observationoffset,
    {{ wanted_columns('vitalPeriodic', besides=['patientunitstayid', 'observationoffset']) | join(', ') }}
from {{ source('eicu', 'vitalPeriodic') }}
