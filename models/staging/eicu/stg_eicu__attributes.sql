{{ config(materialized='ephemeral') }}

with patients as (
    select
        stays.stay_id,
        stays.sex,
        patient.*
    from {{ ref('raw_eicu__patient') }} as patient
    inner join {{ ref('stg_eicu__stays') }} as stays on patient.patientunitstayid = stays.stay_id
)

{{ arrival_attributes(
    'patients',
    'patient',
    {'sex': 'sex', 'ethnicity': 'ethnicity', 'unit': 'unittype', 'stay_type': 'unitstaytype'},
    {'admissionheight': 'admissionheight', 'admissionweight': 'admissionweight'}
) }}
