{# Pieces that several data sets' staging models share. Staging runs on DuckDB alone. #}

{% macro seconds_between(start, end) -%}
    date_diff('second', {{ start }}, {{ end }})
{%- endmacro %}


{# The number in a lab result. A bound such as `<0.02`, or MIMIC-IV's `>182*.`, counts as its number. #}
{% macro bounded_number(text) -%}
    case when ltrim({{ text }})[1] in ('<', '>', '≤', '≥') then
        try_cast(regexp_extract({{ text }}, '^\s*[<>≤≥]=?\s*(-?[0-9]*\.?[0-9]+)\*?(\.\s|\.?\s*$)', 1) as double)
    end
{%- endmacro %}


{# A predicate that stops the build with a message wherever it is reached. It must quote no patient's row. #}
{% macro fail(message) -%}
    error('survhouse: ' || {{ message }})
{%- endmacro %}


{# Whether the code map has a source's code. `only` is a predicate on `int_codes`. #}
{% macro is_mapped(column, source, only='true') -%}
    {%- set query = 'select distinct code from ' ~ ref('int_codes') ~ ' where source = ' ~ survhouse.quoted(source) ~ ' and ' ~ only -%}
    {%- set is_built = execute and load_relation(ref('int_codes')) -%}
    {{ column }} in ({{ survhouse.quoted_list(run_query(query ~ ' order by code').columns[0].values()) if is_built else query }})
{%- endmacro %}


{% macro is_wanted(column, source) -%}
    {%- set mapped = survhouse.is_mapped(column, source) -%}
    {{ 'true' if survhouse.setting('unmapped_features') else mapped }}
{%- endmacro %}


{# Input rows for what is known on arrival. Each map gives a code and the column that holds it. #}
{% macro arrival_attributes(relation, source, categories, numbers={}) %}
    {% for column_name, columns in {'category': categories, 'value': numbers}.items() %}
        {% for code, column in columns.items() %}
            {{ 'union all by name' if column_name == 'value' or not loop.first }}
            select stay_id, {{ survhouse.quoted(source) }} as source, {{ survhouse.quoted(code) }} as code,
                {{ column }} as {{ column_name }}, 0 as measured_seconds
            from {{ relation }}
            where {{ column }} is not null
        {% endfor %}
    {% endfor %}
{% endmacro %}


{# The ICU outcomes' events, from one row per stay with: status ('died', 'alive' or null) and status_seconds,
   left_unit_alive and unit_end_seconds, and flagged_dead, which is the hospital's status alone. #}
{% macro icu_events(endings) %}
    select
        stay_id,
        case status when 'died' then 'death' when 'alive' then 'discharge' else 'unknown_end' end as event,
        status_seconds as event_seconds
    from {{ endings }}
    union all
    select
        stay_id,
        case
            when status = 'died' and status_seconds <= unit_end_seconds then 'unit_death'
            when left_unit_alive then 'unit_discharge'
            else 'unknown_unit_end'
        end,
        case when status = 'died' then least(status_seconds, unit_end_seconds) else unit_end_seconds end
    from {{ endings }}
    union all
    select stay_id, case when flagged_dead then 'unit_end_flagged_dead' else 'unit_end_not_flagged' end, unit_end_seconds
    from {{ endings }}
{% endmacro %}


{% macro seeded_outcomes() %}
    {% set is_offered = survhouse.quoted(target.name) ~ " in string_split(datasets, '|')" %}
    select outcome, event, code, cause, is_event_free_after
    from {{ survhouse.seed_rows('outcomes', ['outcome', 'event'], is_offered) }}
    where true
{% endmacro %}


{# The staging model of a data set that has no such facts. #}
{% macro no_rows() %}
    select
        {%- for name in 'source code value text measured_seconds known_seconds feature hour known_hour n_values'.split() %}
            null as {{ name }},
        {%- endfor %}
        null as stay_id
    where false
{% endmacro %}


{# The files that stays are made from: those that every build reads. #}
{% macro stay_files() %}
    {% set tables = graph.sources.values() | selectattr('source_name', 'eq', target.name) if execute else [] %}
    {{ return(tables | rejectattr('meta.needed_if') | map(attribute='name') | join(', ') or 'input_stays') }}
{% endmacro %}
