{{ config(materialized='cached_table') }}

{% set chosen, changes, state = predicate_outcome(), ref('int_state_changes'), ref('state') %}
{% set measured = measured_features() %}
{% if chosen and measured %}
    {% do modules.survhouse.require_offered(chosen.names, dict(dict.fromkeys(arrival_columns() + ['hour'], 1), **measured), chosen.what) %}
{% endif %}

-- The first whole hour at which the outcome's predicate holds, or the exit if that comes sooner. It is never backdated.
{% if chosen %}
    with known as (
        select *
        from {{ state if 'hour' in chosen.names else changes }} {# without `hour`, it can only begin to hold at a change #}
        inner join (select stay_id, {{ arrivals() }} from {{ ref('input_stays') }} as stays) as arrivals using (stay_id)
    ),

    first_hours as (
        select
            stay_id,
            min(hour) as hour
        from known
        where {{ requoted(chosen.predicate) }}
        group by stay_id
    )

    select
        stay_id,
        'predicate held' as event,
        least(first_hours.hour * 3600, stays.end_seconds) as event_seconds
    from first_hours
    inner join {{ ref('input_stays') }} as stays using (stay_id)
    union all
{% endif %}
select
    stay_id,
    'stay ended' as event,
    end_seconds as event_seconds
from {{ ref('input_stays') }}
where {{ chosen | length > 0 }}
