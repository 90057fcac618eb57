{{ config(materialized='ephemeral') }}

{% set files = {
    'infusion_drug': [
        'vasopressor', 'norepinephrine_rate', 'epinephrine_rate', 'phenylephrine_rate', 'dopamine_rate', 'dobutamine_rate',
        'vasopressin_rate', 'sedated',
    ],
    'medication': ['antibiotic'],
    'care_plan_general': ['ventilated', 'noninvasive_ventilation', 'tracheostomy'],
    'treatment': ['renal_replacement'],
    'past_history': ['chronic_dialysis'],
} %}

-- A hospital sends some files and not others. Silence means none only where it has sent that kind of row, for any
-- stay, by that time into the stay.
with first_rows as (
    select stay_id, [code] as codes, min(known_seconds) as seconds from {{ ref('stg_eicu__flows') }}
    where code in ('fluids', 'urine_output')
    group by stay_id, code
    {% for name, concepts in files.items() %}
        union all
        select stay_id, [{{ quoted_list(concepts) }}] as codes, min(known_seconds) as seconds from {{ ref('raw_eicu__' ~ name) }}
        group by stay_id
    {% endfor %}
),

hospitals as (
    select
        patient.hospitalid,
        unnest(first_rows.codes) as code,
        min(first_rows.seconds) as seconds
    from first_rows
    inner join {{ ref('raw_eicu__patient') }} as patient on first_rows.stay_id = patient.patientunitstayid
    group by patient.hospitalid, first_rows.codes
)

select
    patient.patientunitstayid as stay_id,
    'feature' as source,
    hospitals.code,
    greatest(hospitals.seconds, -1) as measured_seconds,
    true as is_interface
from {{ ref('raw_eicu__patient') }} as patient
inner join hospitals on patient.hospitalid = hospitals.hospitalid
where hospitals.seconds is not null
