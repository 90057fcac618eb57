{{ config(materialized='cached_table') }}

with spelled as (
    select distinct
        concept,
        unit as written,
        {{ spelling_of('unit') }} as unit,
        low,
        high,
        shift,
        divisor
    from {{ all_conversions() }} as conversions
    where unit is null or {{ spelling_of('unit') }} is not null
)

-- Rows that differ only in spelling and rounding are one: a user may have added a row that we have too.
select
    one.concept,
    one.unit,
    one.low,
    one.high,
    one.shift,
    one.divisor
from spelled as one
left join spelled as other
    on
        one.concept = other.concept and one.unit = other.unit and one.shift = other.shift
        and one.low is not distinct from other.low and one.high is not distinct from other.high
        and abs(one.divisor - other.divisor) < 0.01 * one.divisor
        and (one.written < other.written or (one.written = other.written and one.divisor < other.divisor))
where other.concept is null
