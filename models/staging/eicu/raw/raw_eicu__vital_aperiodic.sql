{{ config(materialized='raw_table') }}

with timed as (
    select
        vitals.*,
        vitals.patientunitstayid as stay_id,
        vitals.observationoffset * 60 as measured_seconds,
        patient.unitdischargeoffset * 60 as end_seconds,
        patient.patientunitstayid is not null as is_known_stay
    from {{ source('eicu', 'vitalAperiodic') }} as vitals
    left join {{ ref('raw_eicu__patient') }} as patient on vitals.patientunitstayid = patient.patientunitstayid
)

{{ monitor_hours('timed', 'vitalAperiodic') }}
