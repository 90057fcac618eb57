{{ config(materialized='shared_table') }}

{% set span, size = setting('max_hours'), setting('window_size_hours') %}
{% set features = measured_features().items() | selectattr(1) | map('first') | list + clinical_columns() | list %}
{% set ways = {'mean': exact_mean('value'), 'sum': exact_sum('value'), 'highest': 'max(value)', 'last': 'max_by(value, hour)'} %}

-- For all stays, so that a new cohort does not repeat it.
-- In a mean, each observed hour weighs the same, however many values it holds.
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
    {{ aggregated('feature', features, ways) }} as value,
    count(*) as hours_observed
from placed
group by stay_id, landmark_hours, window_index, feature
