{# A project's own seeds or models that the variables `stay_list` and `stay_columns` name. Ids are compared as text. #}

{% macro listed_stays() -%}
    {%- if var('stay_list', none) -%}
        (select distinct cast(stay_id as string) as stay_id from {{ ref(var('stay_list')) }})
    {%- else -%}
        (select cast(null as string) as stay_id where false)
    {%- endif -%}
{%- endmacro %}


{# Rows of `input_attributes`, each after a `union all`. A column is known on arrival, or at the row's `known_hours`. #}
{% macro own_statics() %}
    {% set table = ref(var('stay_columns')) if var('stay_columns', none) %}
    {% set stays = ref('input_stays') if table %}
    {% if execute and table and table.is_cte %}
        {% do refuse('The variable stay_columns must name a seed, table or view, and not an ephemeral model.') %}
    {% endif %}
    {% set columns = adapter.get_columns_in_relation(table) if execute and table and setting('static') and load_relation(table) else [] %}
    {% set has_times = 'known_hours' in columns | map(attribute='name') | map('lower') %}
    {% for column in columns if column.name | lower not in ('stay_id', 'known_hours') %}
        {% set cell = 'own.' ~ quoted_name(column.name) %}
        {% set is_number = modules.re.match('(?i)u?(tiny|small|big|huge)?int(eger)?$|double|float|decimal|bool', column.dtype) %}
        union all
        select
            stays.stay_id, 'feature', {{ quoted(modules.survhouse.plain_name(column.name)) }}, null,
            {{ 'cast(' ~ cell ~ ' as double), null' if is_number else 'null, cast(' ~ cell ~ ' as string)' }},
            {% if has_times %}case when own.known_hours is not null then 0 end, cast(floor(own.known_hours * 3600) as bigint){% else %}0, null{% endif %},
            null
        from {{ table }} as own
        left join {{ stays }} as stays on cast(own.stay_id as string) = cast(stays.stay_id as string)
        where {{ cell }} is not null
    {% endfor %}
{% endmacro %}
