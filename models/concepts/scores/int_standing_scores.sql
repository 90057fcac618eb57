{{ config(materialized='shared_table') }}

{% set reads = ['first', 'ever'] %}
{% set parts = asked_parts(reads) %}
{% set stands = 'hour between from_hour and coalesce(last_hour, hour)' %}

-- The scores of the first day and of the history, at each hour when a late fact may change one. A row holds until `last_hour`.
with points as (
    {{ score_points(reads) }}
),

standing as (
    select stay_id, slot, greatest(known_hour, hours) as from_hour, last_hour, max(points) as points
    from points
    where reads = 'ever' or (hour >= 0 and hour < hours)
    group by stay_id, slot, greatest(known_hour, hours), last_hour
),

changes as (
    select stay_id, from_hour as hour from standing
    union
    select stay_id, last_hour + 1 as hour from standing
    where last_hour >= from_hour
),

part_points as (
    select
        stay_id,
        {% for part in parts | map(attribute='part') | unique %}
            {% set slots = [] %}
            {% for row in parts %}{% do slots.append(loop.index0) if row.part == part %}{% endfor %}
            max(case when slot in ({{ slots | join(', ') }}) and {{ stands }} then points end)
                as {{ part }},
        {% endfor %}
        hour
    from changes
    inner join standing using (stay_id)
    group by stay_id, hour
)

select
    stay_id,
    {% for name, sql in score_columns(parts).items() %}
        {% set score = name.removesuffix('_missing') %}
        {{ 'case when ' ~ score ~ ' is not null then ' ~ sql ~ ' end' if name != score else sql }} as {{ name }},
    {% endfor %}
    hour,
    coalesce(lead(hour) over (partition by stay_id order by hour) - 1, 1000000000) as last_hour
from part_points
