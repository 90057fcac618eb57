{# Pieces for `stg_*__treatments`. #}

{% macro patterns_query(source) -%}
    select pattern, unless, concept, value
    from {{ survhouse.seed_rows('name_patterns', ['dataset', 'source', 'pattern', 'concept']) }} as patterns
    where source = {{ survhouse.quoted(source) }} and coalesce(dataset, {{ survhouse.quoted(target.name) }}) = {{ survhouse.quoted(target.name) }}
{%- endmacro %}


{# For a raw model: whether any of a source's patterns is in the text. #}
{% macro matches_any(text, source) -%}
    {%- set rows = survhouse.rows_of('select distinct pattern from (' ~ survhouse.patterns_query(source) ~ ') order by 1', ref('name_patterns')) -%}
    regexp_matches(lower({{ text }}), {{ survhouse.quoted(rows | map(attribute=0) | join('|')) }})
{%- endmacro %}


{# One row per text in a column and concept that it says: `text`, `concept` and `value`. Join on `text`. #}
{% macro named_concepts(relation, column, source) -%}
    (
        select texts.text, patterns.concept, max(patterns.value) as value
        from (select distinct {{ column }} as text from {{ relation }}) as texts
        inner join ({{ survhouse.patterns_query(source) }}) as patterns
            on regexp_matches(lower(texts.text), patterns.pattern)
            and not coalesce(regexp_matches(lower(texts.text), patterns.unless), false)
        group by texts.text, patterns.concept
    )
{%- endmacro %}


{# Rows that say: for these stays, from `since_seconds` on, the source would record these concepts. #}
{% macro interface_rows(stays, concepts, since_seconds='-1') %}
    select
        stay_id, 'feature' as source, unnest([{{ survhouse.quoted_list(concepts) }}]) as code,
        {{ since_seconds }} as measured_seconds, true as is_interface
    from {{ stays }}
{% endmacro %}


{# Whether the study asks for any of these concepts, or for something made from one. #}
{% macro asks_for(concepts) %}
    {{ return(concepts | select('in', survhouse.setting('concepts') or []) | list | length > 0) }}
{% endmacro %}


{# A relation's rows, once for each concept that their `text` says: that is their `code`, and its value is `said`. #}
{% macro rows_that_say(relation, source, column='text') -%}
    (
        select given.*, 'feature' as source, named.concept as code, named.value as said
        from {{ relation }} as given
        inner join {{ survhouse.named_concepts(relation, column, source) }} as named on given.{{ column }} = named.text
    )
{%- endmacro %}
