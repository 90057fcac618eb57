{{ config(materialized='ephemeral') }}

select
    stay_id,
    subject_id as patient_id,
    row_number() over (partition by subject_id order by intime, stay_id) as stay_number,
    {{ seconds_between('intime', 'outtime') }} as end_seconds,
    anchor_age + year(coalesce(admittime, intime)) - anchor_year as age,
    gender as sex,
    race,
    anchor_year_group as year_group,
    first_careunit as unit,
    case
        when first_death_time < intime then 'began_after_death'
        when dischtime < admittime then 'discharged_before_admission'
        when deathtime > dischtime then 'died_after_discharge'
        when outtime > dischtime then 'left_unit_after_hospital'
        when outtime > deathtime then 'left_unit_after_death'
        when status = 'died' and deathtime is null then 'death_without_time'
    end as anomaly
from {{ ref('stg_mimiciv__icu_stays') }}
