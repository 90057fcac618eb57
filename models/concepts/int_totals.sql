{{ config(materialized='shared_table') }}

{% set charted = 'stay_id, whole, hour, last_second' %}

-- Totals, such as the Glasgow Coma Scale, of parts charted at one second. A total holds until one of its parts changes.
with wholes as (
    select
        concept,
        part_of as whole,
        count(*) over (partition by part_of) as n_parts
    from {{ all_concepts() }} as concepts
    where part_of is not null
),

-- The exit cuts an hour in two, so moments count half hours: the odd ones are those after it.
parts as (
    select
        readings.*,
        wholes.whole,
        wholes.n_parts,
        2 * readings.known_hour + cast(readings.is_known_after_exit as integer) as known_moment,
        2 * readings.revised_hour + cast(readings.is_revised_after_exit as integer) as revised_moment
    from {{ ref('int_measurements_reduced') }} as readings
    inner join wholes on readings.feature = wholes.concept
    where readings.verdict is null
),

changes as (
    select
        *,
        lead(moment) over (partition by {{ charted }} order by moment) as next_moment
    from (
        select {{ charted }}, known_moment as moment from parts
        union
        select {{ charted }}, revised_moment as moment from parts
        where revised_moment is not null
    ) as moments
),

part_means as (
    select
        {{ charted }},
        moment,
        next_moment,
        n_parts,
        {{ exact_sum('total') }} / sum(n_values) as value
    from changes
    inner join parts using ({{ charted }})
    where known_moment <= moment and coalesce(revised_moment > moment, true)
    group by {{ charted }}, moment, next_moment, n_parts, feature
)

select
    stay_id,
    whole as feature,
    hour,
    cast(floor(moment / 2) as bigint) as known_hour,
    moment % 2 != 0 as is_known_after_exit,
    cast(floor(next_moment / 2) as bigint) as revised_hour,
    coalesce(next_moment % 2 != 0, false) as is_revised_after_exit,
    {{ exact_sum('value') }} as value,
    last_second
from part_means
group by {{ charted }}, moment, next_moment, n_parts
having count(*) = n_parts
