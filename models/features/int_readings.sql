{% set span, lookback = setting('max_hours'), setting('lookback_hours') %}
{% set landmark_hours = setting('landmark_hours') or [span] %}
{% set first_second = 3600 * (landmark_hours[0] - span if landmark_hours[0] > span else -lookback) %}

-- The one pass over all measurements: means by stay, landmark, hour, feature and verdict.
-- It knows nothing of the cohort, outcome, split or windows, so changing those does not repeat it.
with in_reach as (
    select * from {{ ref('input_measurements') }}
    where coalesce(measured_seconds, {{ first_second }}) between {{ first_second }} and {{ landmark_hours[-1] * 3600 - 1 }}
),

named as (
    {{ as_features('in_reach', "case when given.source = 'feature' then given.code else given.source || '.' || given.code end") }}
),

-- Each landmark's hours. A value without a time is counted once under each, as hour -1.
spans as (
    select
        landmarks.landmark_hours,
        landmarks.landmark_hours - steps.back as hour
    from {{ landmarks() }}
    cross join range(1, {{ span + 1 }}) as steps (back)
    where steps.back <= landmarks.landmark_hours
    union all
    select
        landmark_hours,
        -1 as hour
    from {{ landmarks() }}
),

judged as (
    select
        named.stay_id,
        spans.landmark_hours,
        cast(spans.hour as integer) as hour,
        named.feature,
        named.number,
        -- Parts of a total keep their time, so that only those charted together are added up.
        case when named.keeps_time then named.measured_seconds end as exact_seconds,
        case
            when named.available_seconds >= spans.landmark_hours * 3600 then 'known_after_landmark'
            when named.superseded_seconds < spans.landmark_hours * 3600 then 'revised'
            else named.verdict
        end as verdict
    from named
    inner join spans
        on
            case
                when named.measured_seconds < 0 then 0
                else coalesce(named.measured_seconds - named.measured_seconds % 3600, -3600)
            end = spans.hour * 3600
)

select
    stay_id,
    landmark_hours,
    hour,
    feature,
    exact_seconds,
    verdict,
    cast({{ exact_sum('case when verdict is null then number end') }} as double) / count(*) as value,
    count(*) as n_values
from judged
group by stay_id, landmark_hours, hour, feature, exact_seconds, verdict
