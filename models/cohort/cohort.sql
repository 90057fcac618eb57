{{ config(materialized='cached_view') }}

select
    stay_id,
    patient_id,
    landmark_hours,
    split,
    age,
    sex,
    race,
    hospital,
    year_group,
    unit
from {{ ref('int_decisions') }}
where reason is null
