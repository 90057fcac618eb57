{{ config(materialized='cached_table', post_hook=after_commit('{{ survhouse.stop_at_faults() }}')) }}

{% set kinds = 'start end admission discharge died death outcome censoring concept item static diagnosis report' %}

-- One row per code of a setting that covers no code in the data.
with given as (
    select *
    from (
        values
        (null, '')
        {% for kind in kinds.split() %}
            {% set name = kind ~ '_codes' %}
            {% for code in setting(name) or [] if code not in (default_of(name) or []) %}
                , ('{{ name }}', {{ quoted(code) }})
            {% endfor %}
        {% endfor %}
    ) as listed (setting, code)
),

present as (
    select distinct code from {{ ref('raw_meds__data') }}
)

select
    'Setting ' || setting || ' names ' || code || ', which covers no code in the data that it could use. '
    || 'Correct it: `survhouse check meds` lists the commonest codes. ' || {{ way_to_accept('setting') }} as fault
from given
where
    setting is not null and not {{ is_accepted('setting') }}
    and not exists (
        select 1 from present
        where starts_with(present.code || '//', given.code || '//')
    )
