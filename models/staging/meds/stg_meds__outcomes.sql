{{ config(materialized='ephemeral') }}

{% set causes = setting('outcome_codes') or {} %}
{% set names = causes.values() | map('string') | unique(case_sensitive=true) | list %}

-- `outcome_codes` define the outcome `codes` and rule out the others, so that they are never ignored in silence.
{{ seeded_outcomes() }} and {{ not causes }}
{% for code, cause in causes.items() %}
    union all
    select 'codes', {{ quoted('code ' ~ code) }}, {{ names.index(cause | string) + 1 }}, {{ quoted(cause) }}, false
    {% if loop.last %}union all select 'codes', 'follow_up_end', 0, null, false{% endif %}
{% endfor %}
