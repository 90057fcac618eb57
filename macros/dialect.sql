{# All that differs between engines after the input layer. #}

{# Users' text as a SQL literal. #}
{% macro quoted(text) -%}
    '{{ text | string | replace("'", "''") }}'
{%- endmacro %}


{% macro quoted_list(texts) -%}
    {% for text in texts %}{{ quoted(text) }}{{ ', ' if not loop.last }}{% else %}null{% endfor %}
{%- endmacro %}


{% macro quoted_name(name) -%}
    "{{ name | replace('"', '""') }}"
{%- endmacro %}


{% macro hex_to_integer(digits) -%}
    cast('0x' || {{ digits }} as bigint)
{%- endmacro %}


{# A predicate that stops the build with a message wherever it is reached. #}
{% macro fail(message) -%}
    error({{ message }})
{%- endmacro %}


{% macro replace_table(name, sql) %}
    {% do run_query('create or replace table ' ~ name ~ ' as ' ~ sql) %}
{% endmacro %}


{# An aggregate: the texts, sorted and separated by commas. #}
{% macro listed(text) -%}
    string_agg({{ text }}, ', ' order by {{ text }})
{%- endmacro %}
