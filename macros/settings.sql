{# `modules.survhouse` is python/dbt_survhouse/macro_api.py. #}

{# One setting, checked and typed. A model of yours calls it as survhouse.setting('landmark_hours'). #}
{% macro setting(name) %}
    {{ return(modules.survhouse.setting(context, name)) }}
{% endmacro %}


{# What a setting is unless the user changes it. A default may honestly match nothing. #}
{% macro default_of(name) %}
    {{ return(modules.survhouse.default_of(context, name) if execute else setting(name)) }}
{% endmacro %}


{% macro refuse(message) %}
    {% do modules.survhouse.refuse(message) %}
{% endmacro %}


{# The table `settings` says what the study is meant to hold. The export compares each table's record with it. #}
{% macro start_build() %}
    {% set settings = modules.survhouse.settings_to_store(context) if execute %}
    {% if settings %}
        {% set rows %}
            {%- for name, value, given in settings %}
                ({{ quoted(name) }}, {{ quoted(value) }}, cast({{ quoted(given) if given else 'null' }} as string)){{ ',' if not loop.last }}
            {%- endfor %}
        {% endset %}
        {% do replace_table('settings', 'select * from (values ' ~ rows ~ ') as settings (name, value, given)') %}
        {% for schema in ['shared', target.schema ~ '_files'] if not on_spark() %}
            {% do run_query('create schema if not exists ' ~ quoted_name(schema)) %}
        {% endfor %}
    {% endif %}
{% endmacro %}


{% macro finish_build() %}
    {% if execute %}{% do modules.survhouse.finish(context) %}{% endif %}
{% endmacro %}


{% macro stop_at_faults() %}
    {% set faults = run_query('select fault from ' ~ this ~ ' order by fault').columns[0].values() if execute %}
    {% if faults and not flags.EMPTY %}{% do refuse(faults | join('\n')) %}{% endif %}
{% endmacro %}
