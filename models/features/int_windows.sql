{{ config(materialized='shared_table') }}

{% set span, size = setting('max_hours'), setting('window_size_hours') %}

-- For all stays, so that a new cohort does not repeat it.
-- Each observed hour weighs the same in its window, however many values it holds.
with placed as (
    select
        *,
        cast(floor((hour - landmark_hours + {{ span }}) / {{ size }}) as integer) as window_index
    from {{ ref('int_hourly') }}
)

select
    stay_id,
    landmark_hours,
    window_index,
    feature,
    {{ exact_mean('value') }} as value,
    count(*) as hours_observed
from placed
group by stay_id, landmark_hours, window_index, feature
