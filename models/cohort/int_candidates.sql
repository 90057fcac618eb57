{{ config(materialized='ephemeral') }}

-- One row per stay and landmark, with only what is known at the start. Ages above 89 are all 90.
select
    stays.stay_id,
    stays.patient_id,
    landmarks.landmark_hours,
    case when stays.age >= 90 then 90 else stays.age end as age,
    stays.sex,
    stays.race,
    stays.hospital,
    stays.year_group,
    stays.unit
from {{ ref('input_stays') }} as stays
cross join {{ landmarks() }}
