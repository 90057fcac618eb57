{{ config(materialized='cached_view') }}

select
    cohort.stay_id,
    cohort.landmark_hours,
    history.code
from {{ ref('int_history') }} as history
inner join {{ ref('cohort') }} as cohort on history.stay_id = cohort.stay_id
