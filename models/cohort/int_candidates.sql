{{ config(materialized='ephemeral') }}

-- One row per stay and landmark, with only what is known at the start.
select
    stays.stay_id,
    stays.patient_id,
    landmarks.landmark_hours,
    {{ arrivals() }}
from {{ ref('input_stays') }} as stays
cross join {{ landmarks() }}
