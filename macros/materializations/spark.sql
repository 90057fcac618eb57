{# Spark cannot tell whether a catalog's table has changed, so every build makes everything anew. #}

{% materialization cached_table, adapter='spark' %}
    {{ return(survhouse.build_on_spark('table', sql)) }}
{% endmaterialization %}


{% materialization shared_table, adapter='spark' %}
    {{ return(survhouse.build_on_spark('table', sql)) }}
{% endmaterialization %}


{# Results are stored, since a catalog may end with its session. Inputs and concepts are never copied. #}
{% materialization cached_view, adapter='spark' %}
    {{ return(survhouse.build_on_spark('view' if model.fqn[1] in ('inputs', 'concepts') else 'table', sql)) }}
{% endmaterialization %}


{# dbt-spark's own loader escapes no text, and in a session it stores an empty cell as 'None'. #}
{% materialization seed, adapter='spark' %}
    {% set seed, types = load_agate_table(), config.get('column_types') %}
    {% set sql %}
        select
            {%- for name in seed.column_names %}
                cast(col{{ loop.index }} as {{ types.get(name) or adapter.convert_type(seed, loop.index0) }}) as {{ survhouse.quoted_name(name) }}{{ ',' if not loop.last }}
            {%- endfor %}
        from values
            {%- for row in seed.rows or [[none] * seed.column_names | length] %}
                ({% for cell in row %}{{ 'null' if cell is none else survhouse.quoted(cell) }}{{ ', ' if not loop.last }}{% endfor %})
                {{- ',' if not loop.last }}
            {%- endfor %}
        where {{ seed.rows | length > 0 }}
    {% endset %}
    {% do store_result('agate_table', response='OK', agate_table=seed) %}
    {{ return(survhouse.build_on_spark('table', sql)) }}
{% endmaterialization %}


{% macro build_on_spark(kind, sql) %}
    {{ run_hooks(pre_hooks) }}
    {% if kind == 'view' %}
        {% do run_query('create or replace view ' ~ this ~ ' as ' ~ sql) %}
    {% else %}
        {% do survhouse.replace_table(this.identifier, sql, this.schema) %}
    {% endif %}
    {{ run_hooks(post_hooks) }}
    {% do store_raw_result('main', message='OK', code='OK', rows_affected=none) %}
    {{ return({'relations': [this.incorporate(type=kind)]}) }}
{% endmacro %}
