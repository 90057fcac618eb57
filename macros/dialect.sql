{# SQL that the engines spell differently. Sort with `nulls last`: Spark puts nulls first. #}

{% macro on_spark() %}
    {{ return(target.type == 'spark') }}
{% endmacro %}


{# Users' text as a SQL literal. Spark escapes with backslashes, and would replace ${name} with a variable. #}
{% macro quoted(text) -%}
    {%- if target.type == 'spark' -%}
        '{{ text | string | replace('\\', '\\\\') | replace("'", "\\'") | replace('$', '\\u0024') }}'
    {%- else -%}
        '{{ text | string | replace("'", "''") }}'
    {%- endif -%}
{%- endmacro %}


{% macro quoted_list(texts) -%}
    {% for text in texts %}{{ survhouse.quoted(text) }}{{ ', ' if not loop.last }}{% else %}null{% endfor %}
{%- endmacro %}


{% macro quoted_name(name) -%}
    {%- set mark = '`' if target.type == 'spark' else '"' -%}
    {{ mark ~ name | replace(mark, mark * 2) ~ mark }}
{%- endmacro %}


{# A user's predicate, with 'text' and "names" quoted for this engine. To Spark, "name" would be text. #}
{% macro requoted(sql) -%}
    {%- for part in modules.re.split("('(?:[^']|'')*'|\"(?:[^\"]|\"\")*\")", sql) -%}
        {%- if loop.index is odd -%}
            {{ part }}
        {%- else -%}
            {%- set inner = part[1:-1] | replace(part[0] * 2, part[0]) -%}
            {{ quoted(inner) if part[0] == "'" else quoted_name(inner) }}
        {%- endif -%}
    {%- endfor -%}
{%- endmacro %}


{# DuckDB trims all of Unicode's spaces, and Spark only those that it is given. #}
{% macro trimmed(text) -%}
    {%- if on_spark() -%}
        btrim({{ text }}, ' \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000')
    {%- else -%}
        trim({{ text }})
    {%- endif -%}
{%- endmacro %}


{# Every match of a regular expression, replaced. $1 stands for its first group. #}
{% macro replaced(text, pattern, replacement) -%}
    regexp_replace({{ text }}, {{ quoted(pattern) }}, 
        {{- quoted(replacement) if on_spark() else quoted(replacement | replace('$', '\\')) ~ ", 'g'" }})
{%- endmacro %}


{% macro as_whole(value) -%}
    cast({{ value }} as {{ 'decimal(28, 0)' if on_spark() else 'hugeint' }})
{%- endmacro %}


{# An aggregate: the value of the latest second, and the highest of those if there are several. #}
{% macro latest(value, second) -%}
    {%- if on_spark() -%}
        max_by({{ value }}, case when {{ value }} is not null then struct({{ second }}, {{ value }}) end)
    {%- else -%} {# one number compares five times faster than a struct #}
        arg_max({{ value }}, ({{ second }}) * 3000000000000000000000000000 + {{ as_whole(value ~ ' * 1e9') }})
    {%- endif -%}
{%- endmacro %}


{# A window function: the last value that is not null. #}
{% macro carried(value) -%}
    last_value({{ value }}{{ ', true' if on_spark() else ' ignore nulls' }})
{%- endmacro %}


{# A row for each whole number from `first` to `last`. #}
{% macro each_between(first, last) -%}
    {{ 'explode(sequence' if on_spark() else 'unnest(generate_series' }}({{ first }}, {{ last }}))
{%- endmacro %}


{% macro hex_to_integer(digits) -%}
    cast({{ 'conv(' ~ digits ~ ', 16, 10)' if on_spark() else "'0x' || " ~ digits }} as bigint)
{%- endmacro %}


{% macro replace_table(name, sql, schema=target.schema) %}
    {% if target.type == 'spark' %}
        {% do run_query('drop table if exists ' ~ schema ~ '.' ~ name) %}
        {% do run_query('create table ' ~ schema ~ '.' ~ name ~ survhouse.place_without_metastore(name, schema) ~ ' as ' ~ sql) %}
    {% else %}
        {% do run_query('create or replace table ' ~ api.Relation.create(target.database, schema, name) ~ ' as ' ~ sql) %}
    {% endif %}
{% endmacro %}


{# With no metastore Spark forgets an earlier build's table, and overwrites its folder only when that is named. #}
{% macro place_without_metastore(name, schema) %}
    {% if run_query('set spark.sql.catalogImplementation')[0][1] != 'in-memory' %}{{ return('') }}{% endif %}
    {% do run_query('set spark.sql.legacy.allowNonEmptyLocationInCTAS = true') %}
    {% set folder = run_query('describe schema ' ~ schema) | selectattr(0, 'eq', 'Location') | first %}
    {{ return(' using parquet location ' ~ survhouse.quoted(folder[1] ~ '/' ~ name)) }}
{% endmacro %}


{# An aggregate: the texts, sorted and separated by commas. #}
{% macro listed(text) -%}
    {%- if on_spark() -%}
        nullif(array_join(sort_array(collect_list({{ text }})), ', '), '')
    {%- else -%}
        string_agg({{ text }}, ', ' order by {{ text }})
    {%- endif -%}
{%- endmacro %}
