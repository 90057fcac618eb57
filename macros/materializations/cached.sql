{# dbt's table and view, but built only when their SQL, or anything that it names, has changed.
   python/survhouse/warehouse/steps.py decides. The model must be a function of its SQL and its refs. #}

{% materialization cached_view, adapter='duckdb' %}
    {{ return(survhouse.build_if_changed('view')) }}
{% endmaterialization %}


{% materialization cached_table, adapter='duckdb' %}
    {{ return(survhouse.build_if_changed('table')) }}
{% endmaterialization %}


{# A view of a table in the schema `shared`, so that studies which would get the same rows store them once. #}
{% materialization shared_table, adapter='duckdb' %}
    {{ return(survhouse.build_if_changed('shared')) }}
{% endmaterialization %}


{# A shared table that selects from one raw file, which is found, verified and bound to the model's source(). #}
{% materialization raw_table, adapter='duckdb' %}
    {% set outcome = modules.survhouse.read_file(context) %}
    {% do store_raw_result('main', message=outcome, code=outcome, rows_affected=none) %}
    {{ return({'relations': [this.incorporate(type='view')]}) }}
{% endmaterialization %}


{% macro build_if_changed(kind) %}
    {% set step = modules.survhouse.plan(context, kind) %}
    {% set statements = step.statements() %}
    {% if statements or pre_hooks or post_hooks %}
        {{ run_hooks(pre_hooks, inside_transaction=false) }}
        {{ run_hooks(pre_hooks) }}
        {% call statement('main') %}{{ statements | join(';\n') or 'select 1' }}{% endcall %}
        {{ run_hooks(post_hooks) }}
        {% do adapter.commit() %}
        {{ run_hooks(post_hooks, inside_transaction=false) }}
    {% endif %}
    {% if not step.has_work %}
        {% do store_raw_result('main', message='unchanged', code='unchanged', rows_affected=none) %}
    {% endif %}
    {{ return({'relations': [this.incorporate(type='table' if kind == 'table' else 'view')]}) }}
{% endmacro %}
