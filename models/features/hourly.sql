{{ config(materialized='cached_view') }}

select hourly.*
from {{ ref('int_hourly') }} as hourly
inner join {{ ref('cohort') }} as cohort
    on hourly.stay_id = cohort.stay_id and hourly.landmark_hours = cohort.landmark_hours
where {{ is_chosen('hourly.feature') }}
