{{ config(materialized='cached_view') }}

{% set chosen = predicate_outcome() %}

-- One row per event that ends follow-up for the chosen outcome.
{% if not chosen %}
    select
        event,
        code,
        cause,
        is_event_free_after
    from {{ ref('input_outcomes') }}
    where outcome = {{ quoted(setting('outcome')) }}
{% else %}
    -- A predicate is watched only during the stay, so `unit_exit` competes, or else the data set's own causes.
    select
        event,
        case when code > 0 then code + 1 else 0 end as code,
        cause,
        false as is_event_free_after
    from {{ ref('input_outcomes') }}
    where
        outcome = (
            select coalesce(max(case when outcome = 'unit_exit' then outcome end), min(outcome))
            from {{ ref('input_outcomes') }}
        )
    union all
    select * from (values ('predicate held', 1, {{ quoted(chosen.cause) }}, false), ('stay ended', 0, null, false)) as own
{% endif %}
