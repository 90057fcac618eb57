{{ config(materialized='cached_view') }}

select statics.*
from {{ ref('int_statics') }} as statics
inner join {{ ref('cohort') }} as cohort
    on statics.stay_id = cohort.stay_id and statics.landmark_hours = cohort.landmark_hours
where {{ is_chosen('statics.feature') }}
union all
select
    stay_id,
    landmark_hours,
    'age' as feature,
    age as value,
    null as category
from {{ ref('cohort') }}
where
    age is not null and {{ setting('static') }}
    and not exists (
        select 1 from {{ ref('input_stays') }}
        where is_age_hidden
    )
