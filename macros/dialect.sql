{# All that differs between engines after the input layer. Sort with `nulls last`: Spark puts nulls first. #}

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
    {% for text in texts %}{{ quoted(text) }}{{ ', ' if not loop.last }}{% else %}null{% endfor %}
{%- endmacro %}


{% macro quoted_name(name) -%}
    {%- set mark = '`' if on_spark() else '"' -%}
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


{# DuckDB scales a double and then rounds it. Spark would round its printed digits, and break ties otherwise. #}
{% macro as_decimal(value) -%}
    {%- if on_spark() -%}
        cast(({{ value }}) * 1e9 as decimal(28, 0)) * 0.000000001
    {%- else -%}
        cast({{ value }} as decimal(38, 9))
    {%- endif -%}
{%- endmacro %}


{% macro hex_to_integer(digits) -%}
    cast({{ 'conv(' ~ digits ~ ', 16, 10)' if on_spark() else "'0x' || " ~ digits }} as bigint)
{%- endmacro %}


{# A predicate that stops the build with a message wherever it is reached. #}
{% macro fail(message) -%}
    {{ 'cast(raise_error(' ~ message ~ ') as boolean)' if on_spark() else 'error(' ~ message ~ ')' }}
{%- endmacro %}


{% macro replace_table(name, sql) %}
    {% if on_spark() %}
        {% do run_query('drop table if exists ' ~ target.schema ~ '.' ~ name) %}
        {% do run_query('create table ' ~ target.schema ~ '.' ~ name ~ place_without_metastore(name) ~ ' as ' ~ sql) %}
    {% else %}
        {% do run_query('create or replace table ' ~ name ~ ' as ' ~ sql) %}
    {% endif %}
{% endmacro %}


{# With no metastore Spark forgets an earlier build's table, and overwrites its folder only when that is named. #}
{% macro place_without_metastore(name) %}
    {% if run_query('set spark.sql.catalogImplementation')[0][1] != 'in-memory' %}{{ return('') }}{% endif %}
    {% do run_query('set spark.sql.legacy.allowNonEmptyLocationInCTAS = true') %}
    {% set folder = run_query('describe schema ' ~ target.schema) | selectattr(0, 'eq', 'Location') | first %}
    {{ return(' using parquet location ' ~ quoted(folder[1] ~ '/' ~ name)) }}
{% endmacro %}


{# An aggregate: the texts, sorted and separated by commas. #}
{% macro listed(text) -%}
    {%- if on_spark() -%}
        nullif(array_join(sort_array(collect_list({{ text }})), ', '), '')
    {%- else -%}
        string_agg({{ text }}, ', ' order by {{ text }})
    {%- endif -%}
{%- endmacro %}
