{# Spark cannot tell whether a catalog's table has changed, so every build makes everything anew. #}

{% materialization cached_table, adapter='spark' %}
    {{ return(build_on_spark('table', sql)) }}
{% endmaterialization %}


{# Only the input layer stays a view, so that the measurements are never copied. #}
{% materialization cached_view, adapter='spark' %}
    {{ return(build_on_spark('view' if model.name.startswith('input_') else 'table', sql)) }}
{% endmaterialization %}


{# dbt-spark's own loader escapes no text, and in a session it stores an empty cell as 'None'. #}
{% materialization seed, adapter='spark' %}
    {% set seed, types = load_agate_table(), config.get('column_types') %}
    {% set sql %}
        select
            {%- for name in seed.column_names %}
                cast(col{{ loop.index }} as {{ types[name] }}) as {{ name }}{{ ',' if not loop.last }}
            {%- endfor %}
        from values
            {%- for row in seed.rows %}
                ({% for cell in row %}{{ 'null' if cell is none else quoted(cell) }}{{ ', ' if not loop.last }}{% endfor %})
                {{- ',' if not loop.last }}
            {%- endfor %}
    {% endset %}
    {% do store_result('agate_table', response='OK', agate_table=seed) %}
    {{ return(build_on_spark('table', sql)) }}
{% endmaterialization %}


{% macro build_on_spark(kind, sql) %}
    {% if kind == 'view' %}
        {% do run_query('create or replace view ' ~ this ~ ' as ' ~ sql) %}
    {% else %}
        {% do replace_table(this.identifier, sql) %}
    {% endif %}
    {% do store_raw_result('main', message='OK', code='OK', rows_affected=none) %}
    {{ return({'relations': [this.incorporate(type=kind)]}) }}
{% endmacro %}
