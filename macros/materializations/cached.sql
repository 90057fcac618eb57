{# A table or view that is rebuilt only when its SQL, or anything upstream, has changed.
   Its comment holds a hash of the SQL and of the comments of the relations that the SQL names. #}

{% materialization cached_table, adapter='duckdb' %}
    {{ return(build_if_changed('table', sql)) }}
{% endmaterialization %}


{% materialization cached_view, adapter='duckdb' %}
    {{ return(build_if_changed('view', sql)) }}
{% endmaterialization %}


{% macro build_if_changed(kind, sql) %}
    {% set catalog = run_query(
        "select table_name, 'table', comment from duckdb_tables() where schema_name = " ~ quoted(this.schema)
        ~ " union all select view_name, 'view', comment from duckdb_views() where not internal and schema_name = "
        ~ quoted(this.schema) ~ " order by 1") %}
    {% set parts, existing = [kind, sql], {} %}
    {% for name, its_kind, comment in catalog.rows %}
        {% if name == this.identifier %}
            {% do existing.update(kind=its_kind, fingerprint=comment) %}
        {% elif '."' ~ name ~ '"' in sql %}
            {% do parts.append(comment or invocation_id) %} {# no comment: it may have changed #}
        {% endif %}
    {% endfor %}
    {% set fingerprint = local_md5(parts | join('\n')) %}

    {% if existing.fingerprint == fingerprint and not flags.FULL_REFRESH %}
        {% do store_raw_result('main', message='unchanged', code='unchanged', rows_affected=none) %}
    {% else %}
        {% call statement('main') %}
            {% if existing %}drop {{ existing.kind }} {{ this }};{% endif %}
            create {{ kind }} {{ this }} as {{ sql }}
            ;
            comment on {{ kind }} {{ this }} is '{{ fingerprint }}';
        {% endcall %}
        {% do adapter.commit() %}
    {% endif %}
    {{ return({'relations': [this.incorporate(type=kind)]}) }}
{% endmacro %}


{# dbt hashes a seed's content only up to 1 MB. #}
{% macro fingerprint_seed() %}
    {% if target.type == 'duckdb' and model.checksum.name == 'sha256' %}
        comment on table {{ this }} is '{{ model.checksum.checksum }}'
    {% endif %}
{% endmacro %}
