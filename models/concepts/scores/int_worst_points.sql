{{ config(materialized='ephemeral') }}

{# Each level of points of each part is one bit. A word holds 60. #}
{% set parts, bits, bit_of = asked_parts(['worst']), [], {} %}
{% for part, rows in parts | groupby('part') %}
    {% set highest = (rows | map(attribute='levels') | join(', ')).split(', ') | map('int') | max %}
    {% do bit_of.update({part: range(bits | length, bits | length + highest + 1)}) %}
    {% do bits.extend(bit_of[part]) %}
{% endfor %}
{% set first_bits = [] %}
{% for row in parts %}{% do first_bits.append('when ' ~ loop.index0 ~ ' then ' ~ bit_of[row.part] | first) %}{% endfor %}

-- One row per stay and hour in which a value still counts, with the points of each part that reads the worst of the last hours.
with earned as (
    select
        stay_id,
        greatest(known_hour, 0) as first_hour,
        least(hour + hours, last_hour) as last_hour,
        points + case slot {{ first_bits | join(' ') or 'when 0 then 0' }} end as place
    from ({{ score_points(['worst']) }}) as points
),

spans as (
    select
        stay_id,
        {% for word in bits | batch(60) %}
            bit_or(case when place between {{ word | first }} and {{ word | last }} then cast(power(2, place % 60) as bigint) end)
                as word_{{ loop.index0 }},
        {% endfor %}
        first_hour,
        last_hour
    from earned
    group by stay_id, first_hour, last_hour
),

hours as (
    select
        stay_id,
        {% for word in bits | batch(60) %}
            bit_or(word_{{ loop.index0 }}) as word_{{ loop.index0 }},
        {% endfor %}
        hour
    from (
        select spans.*, {{ each_between('spans.first_hour', 'least(spans.last_hour, stays.last_hour)') }} as hour
        from spans
        inner join {{ ref('int_stay_hours') }} as stays on spans.stay_id = stays.stay_id
        where spans.first_hour <= least(spans.last_hour, stays.last_hour)
    ) as spread
    group by stay_id, hour
)

select
    stay_id,
    {% for part, places in bit_of.items() %}
        case
            {% for place in places | reverse %}
                when (word_{{ place // 60 }} & {{ 2 ** (place % 60) }}) != 0 then {{ place - places | first }}
            {% endfor %}
        end as {{ part }},
    {% endfor %}
    hour
from hours
