{# A seed's rows. A study's seed of the same name adds to ours, and replaces those that have its key. #}
{% macro seed_rows(name, key, where='true') -%}
    {%- set ours, theirs = ref('survhouse', name), ref(name) -%}
    {%- set is_extended = ours | string != theirs | string -%}
    {%- if is_extended %}{% set theirs = survhouse.with_columns_of(ours, theirs) %}{% endif -%}
    (
        select * from {{ theirs }} as theirs where {{ where }}
        {%- if is_extended %}
        union all
        select * from {{ ours }} as ours
        where {{ where }} and not exists (
            select 1 from {{ theirs }} as theirs
            where {{ where }}{% for column in key %} and ours.{{ column }} is not distinct from theirs.{{ column }}{% endfor %}
        )
        {%- endif %}
    )
{%- endmacro %}


{# A study's seed may order its columns as it likes, and lack those that a later release added. #}
{% macro with_columns_of(ours, theirs) %}
    {% set is_built = execute and load_relation(ours) and load_relation(theirs) %}
    {% set wanted = adapter.get_columns_in_relation(ours) | map(attribute='name') | list if is_built else [] %}
    {% set found = adapter.get_columns_in_relation(theirs) | map(attribute='name') | list if is_built else [] %}
    {% for name in found if name not in wanted %}
        {% do survhouse.refuse('Your seed ' ~ ours.identifier ~ ' has a column ' ~ name ~ ', which is not one of: ' ~ wanted | join(', ') ~ '.') %}
    {% endfor %}
    {% set columns %}{% for name in wanted %}{{ 'null as ' if name not in found }}{{ name }}{{ ', ' if not loop.last }}{% endfor %}{% endset %}
    {{ return('(select ' ~ columns ~ ' from ' ~ theirs ~ ')' if is_built else theirs) }}
{% endmacro %}


{% macro all_concepts() -%}
    {{ survhouse.seed_rows('concepts', ['concept']) }}
{%- endmacro %}


{% macro all_conversions() -%}
    {{ survhouse.seed_rows('unit_conversions', ['concept', 'unit']) }}
{%- endmacro %}


{% macro codes_of(dataset) -%}
    {{ survhouse.seed_rows('code_map', ['source', 'code'], 'dataset = ' ~ survhouse.quoted(dataset)) }}
{%- endmacro %}


{# A query's rows, to write SQL with. There are none until the relation that it reads is built. #}
{% macro rows_of(query, relation) %}
    {{ return(modules.survhouse.rows_of(context, query, relation)) }}
{% endmacro %}


{# A small query's rows as literals. A raw file is then read again when they change, and for no other change of the seeds. #}
{% macro inlined(query, relation) -%}
    {%- set rows = rows_of('select distinct * from (' ~ query ~ ') order by all', relation) -%}
    {%- if rows -%}
        (
            select * from (values
                {%- for row in rows %}
                ({{ as_literals(row).values() | join(', ') }}){{ ',' if not loop.last }}
                {%- endfor %}
            ) as given ({{ rows[0].keys() | join(', ') }})
        )
    {%- else -%}
        ({{ query }})
    {%- endif -%}
{%- endmacro %}


{% macro as_literals(row) %}
    {% set literals = {} %}
    {% for name, cell in row.items() %}
        {% do literals.update({name: 'null' if cell is none else quoted(cell) if cell is string else cell | string}) %}
    {% endfor %}
    {{ return(literals) }}
{% endmacro %}
