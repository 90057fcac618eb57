{{ config(materialized='ephemeral') }}

-- What scores read of the treatments. The state at an hour describes the hour that has just ended.
select
    {% for name in recorded_treatments() %}
        {{ name }},
        {% if name.endswith('_rate') %}
            -- Running at two whole hours in a row. The rate is rounded as it was ordered: pumps record 0.1 as 0.1000003.
            case
                when {{ name }} > 0 and lag({{ name }}) over by_hour > 0
                    then greatest(round({{ name }}, 3), {{ unknown_dose() }})
            end as {{ name.removesuffix('_rate') }}_for_an_hour,
        {% endif %}
    {% endfor %}
    {{ respiratory_support() }} as respiratory_support,
    stay_id,
    known_hour - 1 as hour,
    known_hour,
    cast(null as bigint) as last_hour
from (select *, hour as known_hour from {{ ref('int_treatment_hours') }}) as treatments
window by_hour as (partition by stay_id order by known_hour)
