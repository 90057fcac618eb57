{{ config(materialized='cached_table') }}

{% set causes = setting('causes') or {} %}
{% set keys = causes | map('string') | list %}
{% set names = causes.values() | map('string') | unique(case_sensitive=true) | list %}
{% set is_numbered = keys | sort == range(1, names | length + 1) | map('string') | sort %}

-- One row per value of the event column, with its code and cause.
-- Causes are numbered in the order of the setting, unless their values are 1..K already.
with listed as (
    select
        {{ event_key('value') }} as event,
        max(code) as code,
        max(cause) as cause
    from (
        values
        ('', 0, null)
        {% for value in setting('censored_values') or [] %}, ({{ quoted(value) }}, 0, null){% endfor %}
        {% for value, cause in causes.items() %}
            , ({{ quoted(value) }}, {{ value | int if is_numbered else names.index(cause | string) + 1 }}, {{ quoted(cause) }})
        {% endfor %}
    ) as given (value, code, cause)
    group by 1
),

found as (
    select
        {{ event_key('event') }} as event,
        count(*) as n_rows
    from {{ ref('raw_custom__stays') }}
    where event is not null
    group by 1
),

unlisted as (
    select
        *,
        try_cast(regexp_extract(event, '^\d+$') as integer) as code,
        count(*) over () as n_values
    from found
    where event not in (select listed.event from listed)
)

select * from listed
union all
select
    event,
    case
        when n_values > 100
            then {{ fail("'The event column of stays has over 100 different values. "
                ~ "Name the right column in the setting columns.'") }}
        when
            {{ not causes }} and (select list(found.event order by found.event) from found) = ['1', '2']
            -- Where many are empty, those are the censored.
            and (select count(raw.event) > 0.9 * count(*) from {{ ref('raw_custom__stays') }} as raw)
            then {{ fail("'The event column of stays holds only 1 and 2. If 1 is censored, set causes to {2: death} and "
                ~ "censored_values to [1]. If both are causes, name them, as in {1: death, 2: discharge}.'") }}
        when {{ not causes }} and code between 1 and n_values then code
        else {{ fail("'In ' || n_rows || ' of the stays, the event column holds ' "
            ~ "|| case when code is null then 'a word' else 'a number' end || ' that is neither 0 for censored nor "
            ~ ("a value in the setting causes" if causes else "one of the causes 1..K, numbered without a gap")
            ~ ". Correct it, or list it in the setting causes, as in {died: death}, or in censored_values.'") }}
    end as code,
    'cause ' || event as cause
from unlisted
