{# A monitor's file has a row every minute or five. It is reduced to hours as it is read, so it is cleaned then too. #}

{% macro codes_in(source) -%}
    {{ inlined('select * from ' ~ ref('int_codes') ~ ' where source = ' ~ quoted(source), ref('int_codes')) }}
{%- endmacro %}


{% macro conversions_in(source) -%}
    {{ inlined(conversions_query(source), ref('int_codes')) }}
{%- endmacro %}


{% macro conversions_query(source) -%}
    select conversions.* from {{ ref('int_codes') }} as codes
    left join {{ all_conversions() }} as conversions on codes.concept = conversions.concept and conversions.unit is null
    where codes.source = {{ quoted(source) }}
{%- endmacro %}


{# For a file with a column per code: each wanted column, with its feature and the SQL of its clean value. #}
{% macro monitor_columns(source) %}
    {% set codes = rows_of('from ' ~ ref('int_codes') ~ ' where source = ' ~ quoted(source) ~ ' order by code', ref('int_codes')) %}
    {% set conversions = rows_of('select distinct * from (' ~ conversions_query(source) ~ ') order by all', ref('int_codes')) %}
    {% set columns = {} %}
    {% for row in codes %}
        {% set number -%}
            coalesce(
                {%- for conversion in conversions if conversion.concept == row.concept %}
                    case when {{ conversion_applies(row.code, as_literals(conversion)) }}
                        then {{ converted(row.code, as_literals(conversion)) }} end,
                {%- endfor %} {{ row.code }})
        {%- endset %}
        {% set is_in_range = in_range(number, as_literals(row).low, as_literals(row).high) %}
        {% do columns.update({row.code: {'feature': row.feature, 'clean': 'case when ' ~ is_in_range ~ ' then ' ~ number ~ ' end'}}) %}
    {% endfor %}
    {% if execute and setting('unmapped_features') %}
        {% set declared = graph.sources.values() | selectattr('name', 'eq', source) | first %}
        {% for code, column in declared.columns.items() if column.data_type == 'double' and code not in columns %}
            {% set clean = 'case when ' ~ in_range(code, 'null', 'null') ~ ' then ' ~ code ~ ' end' %}
            {% do columns.update({code: {'feature': source ~ '.' ~ code, 'clean': clean}}) %}
        {% endfor %}
    {% endif %}
    {{ return(columns) }}
{% endmacro %}


{# `rows` has those columns, and stay_id, is_known_stay, end_seconds and measured_seconds.
   The result stays wide: a row per value would take several times as long. #}
{% macro monitor_hours(rows, source) %}
    {% set columns = monitor_columns(source) %}
    select
        {%- for code in columns %}
            {
                {%- for name, aggregate in reading_summary('clean_' ~ code, 'second', may_be_tiny=false).items() %}
                    {{ name }}: {{ aggregate }},
                {%- endfor %}
                n_values: count(clean_{{ code }}),
                n_given: count({{ code }})
            } as {{ code }},
        {%- endfor %}
        stay_id,
        hour,
        is_after_exit,
        case when not is_known_stay then 'unknown_stay' when hour is null then 'no_time' end as verdict
    from (
        select
            *,
            {%- for code, column in columns.items() %}
                {{ column.clean }} as clean_{{ code }},
            {%- endfor %}
            {{ hour_of('measured_seconds') }} as hour,
            cast(measured_seconds - hour * 3600 as integer) as second,
            coalesce(measured_seconds >= end_seconds, false) as is_after_exit
        from {{ rows }}
    )
    group by stay_id, hour, is_after_exit, is_known_stay
{% endmacro %}


{# Those hours as rows of `input_readings`, each after a `union all by name`. #}
{% macro monitor_readings(hours, source) %}
    {% for code, column in monitor_columns(source).items() %}
        {% set key = 'stay_id, ' ~ quoted(column.feature) ~ ' as feature, hour, hour + 1 as known_hour, is_after_exit as is_known_after_exit' %}
        union all by name
        select {{ key }}, unnest({{ code }})
        from {{ hours }}
        where verdict is null and {{ code }}.n_values > 0
        union all by name
        select {{ key }}, coalesce(verdict, 'out_of_range') as verdict, {{ code }}.n_given - case when verdict is null then {{ code }}.n_values else 0 end as n_values
        from {{ hours }}
        where {{ code }}.n_given > case when verdict is null then {{ code }}.n_values else 0 end
    {% endfor %}
{% endmacro %}
