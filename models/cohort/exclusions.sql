{{ config(materialized='cached_view') }}

select
    stay_id,
    patient_id,
    landmark_hours,
    reason
from {{ ref('int_decisions') }}
where reason is not null
