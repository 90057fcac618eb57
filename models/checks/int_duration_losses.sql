{{ config(materialized='ephemeral') }}

with durations as (
    select
        stay_id,
        case when reason in ('missing_start_or_end', 'negative_duration', 'absurd_duration') then 1 end as lost
    from {{ ref('int_decisions') }}
    where
        landmark_hours = {{ setting('landmark_hours') | first }}
        and coalesce(reason not in ('not_listed', 'not_first_stay'), true)
),

-- How each stay is said to have ended, with a time or without.
endings as (
    select
        events.stay_id,
        max(rules.code) as code
    from {{ ref('input_events') }} as events
    inner join {{ ref('int_outcome_rules') }} as rules on events.event = rules.event
    group by events.stay_id
),

by_ending as (
    select
        endings.code,
        count(durations.lost) as n_lost,
        count(*) as n_stays,
        sum(count(*)) over () as n_all
    from durations
    left join endings on durations.stay_id = endings.stay_id
    group by endings.code
),

judged as (
    select
        *,
        code is not null and n_lost >= 5 and n_lost >= 0.9 * n_stays and n_lost >= 0.05 * n_all as is_one_sided
    from by_ending
)

select
    'durations' as name,
    n_lost || ' of the ' || n_stays || ' stays ' || case when code = 0 then 'that are censored' else 'with event ' || code end
    || ' have no usable duration, so the cohort would be chosen by its outcome. '
    || 'Give each the time of its event or last follow-up.' as loss
from judged
where is_one_sided
union all
select
    'durations' as name,
    sum(n_lost) || ' of ' || sum(n_stays) || ' stays have a duration that is missing, negative or over 150 years. '
    || 'Check its column and unit, and that start and end are not swapped.' as loss
from judged
having sum(n_lost) >= 20 and sum(n_lost) >= 0.25 * sum(n_stays) and not max(is_one_sided)
