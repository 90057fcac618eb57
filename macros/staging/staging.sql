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


{# A source's codes in the code map, sorted. They go into the SQL as literals, so that a raw
   file is read again when its own codes change, and not for any other change of the seeds. #}
{% macro mapped_codes(source, only='true') %}
    {% set query %}
        select distinct code
        from {{ ref('code_map') }} left join {{ ref('concepts') }} using (concept)
        where dataset = {{ quoted(target.name) }} and source = {{ quoted(source) }} and {{ only }}
        order by code
    {% endset %}
    {{ return(run_query(query).columns[0].values() | list if is_building() else []) }}
{% endmacro %}


{% macro is_mapped(column, source, only='true') -%}
    {{ column }} in ({{ quoted_list(mapped_codes(source, only)) }})
{%- endmacro %}


{% macro is_wanted(column, source) -%}
    {{ 'true' if setting('unmapped_features') else is_mapped(column, source) }}
{%- endmacro %}


{# Input rows for what is known on arrival. Each map gives a code and the column that holds it. #}
{% macro arrival_attributes(relation, source, categories, numbers={}) %}
    {% for column_name, columns in {'category': categories, 'value': numbers}.items() %}
        {% for code, column in columns.items() %}
            {{ 'union all by name' if column_name == 'value' or not loop.first }}
            select stay_id, {{ quoted(source) }} as source, {{ quoted(code) }} as code,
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
    select outcome, event, code, cause, is_event_free_after
    from {{ ref('outcomes') }}
    where {{ quoted(target.name) }} in string_split(datasets, '|')
{% endmacro %}


{# The staging model of a data set that has no such facts. #}
{% macro no_rows() %}
    select null as stay_id, null as source, null as code, null as value, null as text, null as measured_seconds, null as known_seconds
    where false
{% endmacro %}


{# For a file with a column per code: the declared columns that are wanted. #}
{% macro wanted_columns(source, besides) %}
    {% set mapped = mapped_codes(source) %}
    {% if not setting('unmapped_features') %}{{ return(mapped) }}{% endif %}
    {% set declared = graph.sources.values() | selectattr('name', 'eq', source) | first %}
    {{ return(declared.columns | reject('in', besides) | list) }}
{% endmacro %}


{# The files that stays are made from: those that every build reads. #}
{% macro stay_files() %}
    {% set tables = graph.sources.values() if execute else [] %}
    {{ return(tables | rejectattr('meta.needed_if') | map(attribute='name') | join(', ')) }}
{% endmacro %}
