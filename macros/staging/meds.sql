{# Pieces of the target `meds`. A code in a setting stands for itself and for all below it: A//B covers A//B//C. #}

{# The longest of these codes that covers the column, or null. #}
{% macro covering_code(column, codes) -%}
    {%- set longest_first = (codes or []) | map('string') | unique(case_sensitive=true) | sort(case_sensitive=true, reverse=true) -%}
    {%- set choices = [] -%}
    {%- for code in longest_first %}{% do choices.append(modules.re.escape(code)) %}{% endfor -%}
    nullif(regexp_extract({{ column }}, {{ quoted('^(' ~ choices | join('|') ~ ')(?://|$)') }}, 1), '')
{%- endmacro %}


{% macro is_covered(column, codes) -%}
    ({{ covering_code(column, codes) }} is not null)
{%- endmacro %}


{# What follows the covering code, such as a unit or a category. #}
{% macro code_below(column, codes) -%}
    nullif(substr({{ column }}, length({{ covering_code(column, codes) }}) + 3), '')
{%- endmacro %}


{# Code to concept: MIMIC-IV's item ids under each of `item_codes`, then the user's own. #}
{% macro meds_concepts() %}
    {% set query %}
        select code, concept from {{ codes_of('mimiciv') }} order by code
    {% endset %}
    {% set concepts = {} %}
    {% for item, concept in rows_of(query, ref('code_map')) %}
        {% for parent in setting('item_codes') or [] %}
            {% do concepts.update({parent ~ '//' ~ item: concept}) %}
        {% endfor %}
    {% endfor %}
    {% do concepts.update(setting('concept_codes') or {}) %}
    {{ return(concepts) }}
{% endmacro %}


{# A map setting as rows. #}
{% macro map_rows(map, key, value) -%}
    (
        select * from (
            values (null, null){% for k, v in (map or {}).items() %}, ({{ quoted(k) }}, {{ quoted(v) }}){% endfor %}
        ) as given ({{ key }}, {{ value }})
        where {{ key }} is not null
    )
{%- endmacro %}


{# One row per subject and time at which a code of the setting is recorded. #}
{% macro moments_of(name) -%}
    (
        select subject_id, time, min(code) as code, min(stay_id) as stay_id
        from {{ ref('stg_meds__facts') }}
        where {{ is_covered('code', setting(name)) }} and time is not null
        group by subject_id, time
    )
{%- endmacro %}


{# Midnight sharp is how MEDS writes a date without a time. #}
{% macro is_bare_date(time) -%}
    ({{ time }} = date_trunc('day', {{ time }}))
{%- endmacro %}


{# The last second of a bare date, or else the time itself. #}
{% macro latest_meant_by(time) -%}
    ({{ time }} + to_seconds(86399 * cast({{ is_bare_date(time) }} as integer)))
{%- endmacro %}


{# The settings' codes for all that is not a measurement. #}
{% macro fact_codes() %}
    {% set codes = ['MEDS_BIRTH'] %}
    {% for kind in ['start', 'end', 'admission', 'discharge', 'died', 'death', 'outcome', 'censoring', 'static'] %}
        {% do codes.extend(setting(kind ~ '_codes') or []) %}
    {% endfor %}
    {{ return(codes) }}
{% endmacro %}
