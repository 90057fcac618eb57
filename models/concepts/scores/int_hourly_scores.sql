{{ config(materialized='shared_table') }}

{% set reads = ['worst', 'latest'] %}
{% set parts = asked_parts(reads) %}
{% set levels = {} %}
{% for row in parts if row.reads == 'worst' %}
    {% do levels.update({row.part: (levels.get(row.part, []) + row.levels.split(', ') | map('int') | list) | unique | sort(reverse=true)}) %}
{% endfor %}

-- One row per stay and hour, with the scores that follow the last hours. Each needs only running maxima over what is known:
-- for a worst value, the last hour in which each level of points still counts; for a latest one, its time with its points.
with points as (
    {{ score_points(reads) }}
),

arrivals as (
    select
        stay_id,
        greatest(known_hour, 0) as hour,
        slot,
        points,
        case
            when reads = 'worst' then least(hour + hours, last_hour)
            else ((hour + 1000) * 3600 + last_second) * 67108864 + least(known_hour - hour, 1048575) * 64 + points
        end as mark
    from points
    union all
    select stay_id, {{ each_between('cast(0 as bigint)', 'last_hour') }} as hour, null as slot, null as points, null as mark
    from {{ ref('int_stay_hours') }}
    where {{ parts | length > 0 }}
),

-- With so many aggregates, `case` is four times as fast as `filter`.
marks as (
    select
        {% for part, its_levels in levels.items() %}
            {% set slots = [] %}
            {% for row in parts %}{% do slots.append(loop.index0) if row.part == part and row.reads == 'worst' %}{% endfor %}
            {% for level in its_levels %}
                max(max(case when slot in ({{ slots | join(', ') }}) and points = {{ level }} then mark end)) over so_far
                    as {{ part }}_{{ level }},
            {% endfor %}
        {% endfor %}
        {% for row in parts %}
            {% if row.reads == 'latest' %}
                max(max(case when slot = {{ loop.index0 }} then mark end)) over so_far as {{ row.part }}_{{ row.input }},
            {% endif %}
        {% endfor %}
        stay_id,
        hour,
        count(*) > count(slot) as is_in_stay
    from arrivals
    group by stay_id, hour
    window so_far as (partition by stay_id order by hour rows unbounded preceding)
),

part_points as (
    select
        {% for part, rows in parts | groupby('part') %}
            cast(greatest(
                {% for level in levels.get(part, []) %}
                    case when {{ part }}_{{ level }} >= hour then {{ level }} end,
                {% endfor %}
                {% for row in rows if row.reads == 'latest' %}
                    case
                        when {{ part }}_{{ row.input }} >= (hour - {{ row.hours }} + 1000) * 3600 * 67108864
                            then {{ part }}_{{ row.input }} % 64
                    end,
                {% endfor %}
                null
            ) as integer) as {{ part }},
        {% endfor %}
        stay_id,
        hour
    from marks
    where is_in_stay
)

select
    {% for name, sql in score_columns(parts).items() %}
        {{ sql }} as {{ name }},
    {% endfor %}
    stay_id,
    hour
from part_points
