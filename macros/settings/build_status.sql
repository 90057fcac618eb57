{# `settings` and `build` tell Python what the warehouse holds, and whether it can be trusted. #}

{% macro start_build() %}
    {% if is_building() %}
        {% set rows = [] %}
        {% for name, value in settings().items() %}
            {% do rows.append('(' ~ quoted(name) ~ ', ' ~ quoted(tojson(value, sort_keys=true)) ~ ')') %}
        {% endfor %}
        {% do replace_table('build', 'select false as is_complete') %}
        {% do replace_table('settings', 'select * from (values ' ~ rows | join(', ') ~ ') as settings (name, value)') %}
    {% endif %}
{% endmacro %}


{# Complete means that every seed, model and data test ran and passed: `--select` leaves a mixture. #}
{% macro finish_build(results) %}
    {% if is_building() %}
        {% set passed = results | selectattr('status', 'in', ['success', 'pass']) | map(attribute='node.unique_id') | list %}
        {% set pending = graph.nodes.values()
            | selectattr('resource_type', 'in', ['seed', 'model', 'test'])
            | rejectattr('config.materialized', 'eq', 'ephemeral')
            | rejectattr('unique_id', 'in', passed) | list %}
        {% if not pending or passed | length == results | length %} {# staging alone needs it too, for Spark #}
            {% do require_raw_files_unchanged() %}
            {% do replace_table('raw_files', layer_raw_files() if on_spark() else raw_files_in_use(results)) %}
        {% endif %}
        {% if not pending %}
            {% do replace_table('build', 'select true as is_complete') %}
        {% endif %}
    {% endif %}
{% endmacro %}


{% macro is_building() %}
    {{ return(execute and flags.WHICH in ('build', 'run', 'seed', 'retry')) }}
{% endmacro %}
