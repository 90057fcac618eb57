{{ config(materialized='cached_view') }}

select windows.*
from {{ ref('int_windows') }} as windows
inner join {{ ref('cohort') }} as cohort
    on windows.stay_id = cohort.stay_id and windows.landmark_hours = cohort.landmark_hours
where {{ is_chosen('windows.feature') }}
