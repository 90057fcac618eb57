{{ config(materialized='ephemeral') }}

{% set parts = asked_parts(['latest']) %}

-- One row per stay and hour, with the points of each part that reads the latest values.
-- A value's mark holds its time and then its points, so the highest mark that is known is the latest.
with arrivals as (
    select
        stay_id,
        greatest(known_hour, 0) as hour,
        slot,
        ((hour + 1000) * 3600 + last_second) * 67108864 + least(known_hour - hour, 1048575) * 64 + points as mark
    from ({{ score_points(['latest']) }}) as points
    union all
    select stay_id, {{ each_between('cast(0 as bigint)', 'last_hour') }} as hour, null as slot, null as mark
    from {{ ref('int_stay_hours') }}
    where {{ asked_parts(['worst', 'latest']) | length > 0 }}
),

-- With many aggregates, `case` is several times as fast as `filter`.
marks as (
    select
        stay_id,
        {% for row in parts %}
            max(max(case when slot = {{ loop.index0 }} then mark end)) over so_far as {{ row.part }}_{{ row.input }},
        {% endfor %}
        hour,
        count(*) > count(slot) as is_in_stay
    from arrivals
    group by stay_id, hour
    window so_far as (partition by stay_id order by hour rows unbounded preceding)
)

select
    stay_id,
    {% for part, rows in parts | groupby('part') %}
        greatest(
            {% for row in rows %}
                case
                    when {{ part }}_{{ row.input }} >= (hour - {{ row.hours }} + 1000) * 3600 * 67108864
                        then {{ part }}_{{ row.input }} % 64
                end,
            {% endfor %}
            null
        ) as {{ part }},
    {% endfor %}
    hour
from marks
where is_in_stay
