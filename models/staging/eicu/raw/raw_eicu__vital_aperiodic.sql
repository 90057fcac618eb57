{{ config(materialized='raw_table') }}

-- Kept wide: a row per value would nearly double the time to store it.
select
    patientunitstayid,
    {% for column in wanted_columns('vitalAperiodic', besides=['patientunitstayid', 'observationoffset']) %}
        {{ column }},
    {% endfor %}
    observationoffset
from {{ source('eicu', 'vitalAperiodic') }}
