{# A table parsed from one raw file. The plugin (warehouse/plugin.py) finds the file, binds its columns
   to the model's source(), and skips the read if neither the file nor the model's SQL has changed. #}
{% materialization raw_table, adapter='duckdb' %}
    {% set table = graph.sources[model.depends_on.nodes | select('in', graph.sources) | first].name %}
    {% set job = {'table': table, 'sql': sql, 'settings': settings(), 'force': flags.FULL_REFRESH} %}
    {% do run_query('select 1') %} {# opens this thread's connection, which the plugin borrows #}
    {% do adapter.store_relation('raw_files', this, [], '', '', job) %}
    {% do store_raw_result('main', message=job.outcome, code=job.outcome, rows_affected=none) %}
    {{ return({'relations': []}) }}
{% endmaterialization %}


{# A file that was replaced after its turn may no longer agree with those read later. #}
{% macro require_raw_files_unchanged() %}
    {% if target.type == 'duckdb' %}
        {% do adapter.store_relation('raw_files', api.Relation.create(identifier='build'), [], '', '', {'is_last': true}) %}
    {% endif %}
{% endmacro %}


{# The plugin keeps each file's identity in its table's comment. #}
{% macro raw_files_in_use(results) %}
    {% set tables = results
        | selectattr('node.config.materialized', 'eq', 'raw_table')
        | rejectattr('message', 'eq', 'not needed')
        | map(attribute='node.alias') | list %}
    select unnest(from_json(
        comment, '{"source": "varchar", "path": "varchar", "bytes": "bigint", "modified_ns": "bigint", "sha256": "varchar"}'
    ))
    from duckdb_tables()
    where table_name in ({{ quoted_list(tables) }})
    order by table_name
{% endmacro %}
