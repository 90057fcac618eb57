{{ config(materialized='shared_table') }}

{% set parts = asked_parts(['worst', 'latest']) %}

-- One row per stay and hour, with the scores that follow the last hours.
with part_points as (
    select
        latest.stay_id,
        {% for part, rows in parts | groupby('part') %}
            {% set sides = rows | map(attribute='reads') | unique %}
            cast(greatest({% for side in sides %}{{ side }}.{{ part }}, {% endfor %}null) as integer) as {{ part }},
        {% endfor %}
        latest.hour
    from {{ ref('int_latest_points') }} as latest
    left join {{ ref('int_worst_points') }} as worst on latest.stay_id = worst.stay_id and latest.hour = worst.hour
)

select
    stay_id,
    {% for name, sql in score_columns(parts).items() %}
        {{ sql }} as {{ name }},
    {% endfor %}
    hour
from part_points
