{{ config(materialized='shared_table') }}

{% set concepts, treatments, measured = clinical_concepts(), recorded_treatments(), measured_features() %}
{% set volumes = concepts.values() | selectattr('aggregate', 'eq', 'sum') | map(attribute='concept') | list %}
{% set statuses = treatments | reject('in', volumes) | list %}
{% set equivalents = seed_rows('pressor_equivalents', ['concept']) %}
{% set pressors = rows_of('select concept, weight from ' ~ equivalents ~ ' as pressors order by 1', ref('pressor_equivalents'))
    | selectattr(0, 'in', treatments) | list %}
{% set given = measured.items() | selectattr(1) | map('first') | list %} {# as measurements, so recorded for every stay #}
{% set is_any_pressor_given = pressors | selectattr(0, 'in', given) | list | length > 0 %}

-- One row per stay and hour, with each treatment as it was known before that hour.
with records as (
    select * from {{ ref('int_treatment_records') }}
    where verdict is null and feature in ({{ quoted_list(treatments) }})
),

-- A volume counts in the hour in which it became known. So does a status that was over by then.
placed as (
    select stay_id, {{ each_between('greatest(known_hour, 0)', 'last_hour') }} as hour, feature, value, true as is_standing
    from records
    where origin != 'interface' and feature in ({{ quoted_list(statuses) }}) and last_hour >= greatest(known_hour, 0)
    union all
    select stay_id, known_hour as hour, feature, value, false as is_standing
    from records
    where origin != 'interface' and known_hour > 0 and (feature in ({{ quoted_list(volumes) }}) or last_hour < known_hour)
    union all
    select
        stay_id, {{ each_between('cast(0 as bigint)', 'last_hour') }} as hour,
        null as feature, null as value, null as is_standing
    from {{ ref('int_stay_hours') }}
),

hours as (
    select
        {% for name in statuses %}
            max(case when feature = '{{ name }}' and is_standing then value end) as {{ name }},
            max(case when feature = '{{ name }}' and not is_standing then value end) as brief_{{ name }},
        {% endfor %}
        {% for name in volumes %}
            {{ exact_sum("case when feature = '" ~ name ~ "' then value end", may_be_tiny=false) }} as {{ name }},
        {% endfor %}
        stay_id,
        hour
    from placed
    group by stay_id, hour
    having count(*) > count(feature)
),

interfaces as (
    select
        {% for name in treatments %}
            min(case when feature = '{{ name }}' then known_hour end) as since_{{ name }},
        {% endfor %}
        stay_id
    from records
    where origin = 'interface'
    group by stay_id
),

recorded as (
    select
        {% for name in treatments %}
            {% set is_given = name in given or (name == 'vasopressor' and is_any_pressor_given) %}
            {% set would_show = 'true' if is_given else 'hour >= since_' ~ name %}
            coalesce(
                {% if name in statuses %}
                    -- One that began and ended between two whole hours shows once, so that no start is missed.
                    case
                        when coalesce(greatest({{ name }}, lag({{ name }}) over by_hour), 0) = 0 and brief_{{ name }} > 0
                            then brief_{{ name }}
                    end,
                {% endif %}
                {{ name }},
                case when {{ concepts[name].absent == 'none' }} and {{ would_show }} then 0 end
            ) as {{ name }},
        {% endfor %}
        {% if 'off_ventilator' in concepts %}
            ventilated as stated_ventilation,
        {% endif %}
        stay_id,
        hour
    from hours
    left join interfaces using (stay_id)
    window by_hour as (partition by stay_id order by hour)
)

select
    {% for name in treatments if name != 'vasopressor' %}
        {{ name }},
    {% endfor %}
    {% if 'vasopressor' in concepts %}
        case
            when greatest(vasopressor, 0{% for name, _ in pressors %}, {{ name }}{% endfor %}) > 0 then 1
            else vasopressor
        end as vasopressor,
    {% endif %}
    {% if 'norepinephrine_equivalent' in concepts %}
        -- Unknown if any dose is.
        case
            when {{ unknown_dose() }} in (0{% for name, _ in pressors %}, coalesce({{ name }}, 0){% endfor %}) then null
            when greatest(0{% for name, _ in pressors %}, {{ name }}{% endfor %}) > 0
                then 0{% for name, weight in pressors %} + {{ weight }} * coalesce({{ name }}, 0){% endfor %}
            when vasopressor = 0 then 0
        end as norepinephrine_equivalent,
    {% endif %}
    {% if 'off_ventilator' in concepts %}
        -- Charting that merely stops says nothing.
        case when ventilated > 0 then 0 when stated_ventilation = 0 then 1 end as off_ventilator,
    {% endif %}
    stay_id,
    hour
from recorded
