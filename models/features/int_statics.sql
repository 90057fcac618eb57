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
{% set state = state_at_landmarks(['hour']) %}
{% for name in clinical_features('static') if setting('static') %}
    union all
    select stay_id, landmark_hours, '{{ name }}' as feature, {{ name }} as value, null as category
    from {{ state }} as state
    where {{ name }} is not null and not exists (select 1 from ranked where feature = '{{ name }}')
{% endfor %}
