{# One resolved setting. While dbt parses, the data set's own defaults are not yet there: it gets the project's. #}
{% macro setting(name) %}
    {% if not execute %}
        {{ return(var('survhouse_settings').get(name, {}).get('default')) }}
    {% endif %}
    {{ return(settings()[name]) }}
{% endmacro %}


{% macro settings() %}
    {# `graph` is the one object that lasts from model to model, so the settings are resolved once. #}
    {% if 'settings' not in graph %}
        {# Not var(), which would render the user's text as Jinja. `survhouse run` uses the
           environment instead, because a change of --vars makes dbt parse the whole project again. #}
        {% set given = invocation_args_dict.get('vars') or fromjson(env_var('SURVHOUSE_SETTINGS', '{}')) %}
        {% if 'sources' not in graph %} {# a unit test, which runs under the project's defaults #}
            {% do graph.update(settings=resolve_settings(target.name, {}, var('survhouse_settings'), {})) %}
        {% elif on_spark() %}
            {% do graph.update(settings=layer_settings(given)) %}
        {% else %}
            {% set given = dict(defaults_for_absent_files(given), **given) %}
            {% set declared = (graph.sources.values() | first).source_meta %}
            {% do graph.update(settings=resolve_settings(target.name, given, var('survhouse_settings'), declared)) %}
        {% endif %}
    {% endif %}
    {{ return(graph.settings) }}
{% endmacro %}


{# An optional table changes defaults by its absence. Only the plugin can look for files. #}
{% macro defaults_for_absent_files(given) %}
    {% set job = {'dataset': target.name, 'given': given, 'defaults': {}} %}
    {% if graph.sources.values() | selectattr('meta.if_absent') | list %}
        {% do adapter.store_relation('raw_files', api.Relation.create(identifier='settings'), [], '', '', job) %}
    {% endif %}
    {{ return(job.defaults) }}
{% endmacro %}
