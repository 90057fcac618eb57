-- A value that matched two conversions would count twice.
select first.concept
from {{ ref('unit_conversions') }} as first
inner join {{ ref('unit_conversions') }} as second
    on
        first.concept = second.concept
        and coalesce(first.unit = second.unit, true)
        and coalesce(first.low <= second.high, true)
        and coalesce(first.high >= second.low, true)
group by first.concept, first.unit, first.low, first.high
having count(*) > 1
