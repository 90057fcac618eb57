{{ config(materialized='cached_table') }}

-- One row per stay, landmark and static feature, for all stays: the first usable value.
with ranked as (
    select
        *,
        row_number() over (
            partition by stay_id, landmark_hours, feature
            order by measured_seconds nulls last, value nulls last, category nulls last
        ) as position
    from {{ ref('int_attributes') }}
    where verdict is null
)

select
    stay_id,
    landmark_hours,
    feature,
    value,
    category
from ranked
where position = 1
