{{ config(materialized='shared_table') }}

{% set inputs, treatments = asked_parts() | map(attribute='input') | unique | list, recorded_treatments() %}
{% set for_an_hour = [] %}
{% for name in treatments %}{% do for_an_hour.append(name.removesuffix('_rate') ~ '_for_an_hour') %}{% endfor %}
{% set made = [
    (ref('int_oxygenation'), ['pf_ratio', 'supported_pf_ratio']),
    (ref('int_creatinine_rises'), ['creatinine_rise', 'creatinine_ratio', 'creatinine_after_rise']),
    (ref('int_urine_rates'), ['urine_rate_6h', 'urine_rate_12h', 'urine_rate_24h', 'urine_in_12h', 'urine_per_day']),
    (ref('int_first_day_urine'), ['first_day_urine']),
    (ref('int_treatment_inputs'), treatments + for_an_hour + ['respiratory_support']),
] %}

-- One row per value that a score reads, besides the readings themselves. It counts from `known_hour` to any `last_hour`.
select stay_id, 'age' as input, -1 as hour, 0 as known_hour, cast(null as bigint) as last_hour, least(age, 90) as value
from {{ ref('input_stays') }}
where age is not null and {{ 'age' in inputs }}
union all
select stay_id, feature as input, hour, known_hour, null as last_hour, value
from {{ ref('int_treatment_records') }}
where verdict is null and origin != 'interface' and feature in ({{ quoted_list(inputs | reject('in', treatments) | list) }})
{% for relation, columns in made %}
    {% set wanted = columns | select('in', inputs) | list %}
    {% if wanted %}
        union all
        select stay_id, input, hour, known_hour, last_hour, value
        from (
            select
                {% for name in wanted %}
                    cast({{ name }} as double) as {{ name }},
                {% endfor %}
                stay_id, hour, known_hour, last_hour
            from {{ relation }}
        ) as made
        unpivot (value for input in ({{ wanted | join(', ') }}))
        -- After the first day, a treatment that is not given earns nothing.
        {{ 'where value > 0 or hour < 24' if loop.last }}
    {% endif %}
{% endfor %}
