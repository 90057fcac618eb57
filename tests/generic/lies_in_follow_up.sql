{# Each label comes after the start of risk and by the horizon, and is a censoring or one of the causes. #}
{% test lies_in_follow_up(model) %}
    {{ config(tags=['invariant']) }}

    select * from {{ model }}
    where (
        duration_hours > {{ 'landmark_hours' if survhouse.setting('require_at_risk') else 0 }}
        and duration_hours <= {{ survhouse.setting('max_horizon_hours') }}
        and event between 0 and (select count(*) from {{ ref('causes') }})
    ) is not true
{% endtest %}
