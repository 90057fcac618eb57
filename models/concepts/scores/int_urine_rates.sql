{{ config(materialized='ephemeral') }}

-- Volumes in the order in which they became known. One that is entered out of turn joins the latest.
with volumes as (
    select
        stay_id,
        known_hour,
        measured_seconds,
        {{ exact_sum('value', may_be_tiny=false) }} as value
    from {{ ref('int_treatment_records') }}
    where feature = 'urine_output' and verdict is null and origin != 'interface'
    group by stay_id, known_hour, measured_seconds
),

steps as (
    select
        stay_id,
        known_hour,
        row_number() over in_turn as turn,
        max(measured_seconds) over in_turn as seconds,
        sum({{ as_whole('value * 1e3') }}) over in_turn as microlitres
    from volumes
    window in_turn as (partition by stay_id order by known_hour, measured_seconds)
),

-- A volume covers the time since the one before. So a stretch runs from one record to another, and silence is not anuria.
stretches as (
    select
        {% for hours in [6, 12, 24] %}
            {% set long_ago = '(partition by stay_id order by seconds range between unbounded preceding and '
                ~ hours * 3600 ~ ' preceding)' %}
            (seconds - max(seconds) over {{ long_ago }}) / 3600 as hours_{{ hours }},
            cast(microlitres - max_by(microlitres, turn) over {{ long_ago }} as double) / 1e3 as volume_{{ hours }},
        {% endfor %}
        stay_id,
        known_hour,
        {{ hour_of('seconds') }} as hour
    from steps
),

weighings as (
    select stay_id, known_hour, measured_seconds, value from {{ ref('int_treatment_records') }}
    where feature = 'weight' and verdict is null
    union all
    select stay_id, known_hour, hour * 3600 + last_second as measured_seconds, last_value as value
    from {{ score_readings(['weight']) }} as readings
),

weights as (
    select *, lead(known_hour) over (partition by stay_id order by known_hour) as next_hour
    from (
        select distinct
            stay_id,
            known_hour,
            {{ latest('value', 'measured_seconds') }} over (partition by stay_id order by known_hour) as kilograms
        from weighings
    ) as latest
)

select
    {% for hours in [6, 12, 24] %}
        case when hours_{{ hours }} <= {{ hours }} + 24 then round(volume_{{ hours }} / hours_{{ hours }} / kilograms, 6) end
            as urine_rate_{{ hours }}h,
    {% endfor %}
    case when hours_12 <= 12 + 24 then volume_12 end as urine_in_12h,
    case when hours_24 <= 24 + 24 then round(24 * volume_24 / hours_24, 6) end as urine_per_day,
    stretches.stay_id,
    stretches.hour,
    stretches.known_hour,
    cast(null as bigint) as last_hour
from stretches
left join weights
    on
        stretches.stay_id = weights.stay_id and stretches.known_hour >= weights.known_hour
        and stretches.known_hour < coalesce(weights.next_hour, 1000000000)
