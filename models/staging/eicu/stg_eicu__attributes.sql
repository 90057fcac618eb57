{{ config(materialized='ephemeral') }}

with stays as (
    select
        patientunitstayid as stay_id,
        *
    from {{ ref('raw_eicu__patient') }}
)

{{ arrival_attributes(
    'stays',
    'patient',
    {'sex': 'gender', 'ethnicity': 'ethnicity', 'unit': 'unittype', 'stay_type': 'unitstaytype'},
    {'admissionheight': 'admissionheight', 'admissionweight': 'admissionweight'}
) }}
