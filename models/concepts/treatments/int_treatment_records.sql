{{ config(materialized='shared_table') }}

{% set standing_facts = asked_parts(['ever']) | map(attribute='input') | reject('eq', 'age') | list
    + ['weight', 'chronic_dialysis'] %}

-- One row per record of a treatment, volume or standing fact, with the hours of `state` in which it stands.
with named as (
    {{ as_features(ref('input_treatments'), 'given.code') }}
),

-- Own tables and MEDS give treatments as measurements.
measured as (
    select
        readings.*,
        concepts.aggregate,
        concepts.holds_hours,
        concepts.unit = 'yes/no' as is_yes_or_no,
        readings.hour * 3600 + readings.last_second as measured_seconds,
        greatest((readings.known_hour - 1) * 3600, readings.hour * 3600 + readings.last_second) as available_seconds
    from {{ score_readings(recorded_treatments()) }} as readings
    inner join {{ all_concepts() }} as concepts on readings.feature = concepts.concept
),

records as (
    select
        stay_id,
        feature,
        series,
        coalesce(number, {{ unknown_dose() }}) as value,
        measured_seconds,
        available_seconds,
        ended_seconds,
        case when is_interface then 'interface' else 'record' end as origin,
        case when verdict != 'not_a_number' or (is_interface is not true and feature not like '%rate') then verdict end as verdict
    from named
    union all
    -- Each value stands until the next, or expires.
    select
        stay_id, feature, case when aggregate != 'sum' then 'measured' end as series,
        case when aggregate = 'sum' then total when is_yes_or_no then sign(last_value) else last_value end as value,
        measured_seconds, available_seconds, measured_seconds + holds_hours * 3600 as ended_seconds,
        'measurement' as origin, null as verdict
    from measured
    union all
    -- One that stopped within its own hour was still given.
    select
        stay_id, feature, null as series, case when is_yes_or_no then 1 else highest end as value,
        measured_seconds, available_seconds, available_seconds as ended_seconds, 'measurement' as origin, null as verdict
    from measured
    where aggregate != 'sum' and highest > 0 and last_value = 0
    union all
    -- What is recorded on arrival is known at hour 0.
    select
        stay_id, feature, null as series, number as value, measured_seconds,
        case when available_seconds <= 0 then -1 else available_seconds end as available_seconds,
        null as ended_seconds, 'attribute' as origin, null as verdict
    from ({{ as_attributes(ref('input_attributes')) }}) as attributes
    where verdict is null and feature in ({{ quoted_list(standing_facts) }})
    union all
    select
        stay_id, condition as feature, null as series, 1 as value, -1 as measured_seconds, -1 as available_seconds,
        null as ended_seconds, 'diagnosis' as origin, null as verdict
    from {{ ref('int_conditions') }}
),

judged as (
    select
        records.stay_id,
        records.feature,
        records.series,
        records.value,
        records.measured_seconds,
        records.available_seconds,
        records.ended_seconds,
        records.origin,
        stays.end_seconds,
        stays.last_hour,
        case
            when stays.stay_id is null then 'unknown_stay'
            when records.verdict is not null then records.verdict
            when records.available_seconds >= stays.end_seconds then 'known_after_exit'
        end as verdict
    from records
    left join {{ ref('int_stay_hours') }} as stays on records.stay_id = stays.stay_id
    where {{ clinical_concepts() | length > 0 }}
),

ended as (
    select
        *,
        least(ended_seconds, min(case when verdict is null then available_seconds end) over (
            partition by stay_id, feature, series order by measured_seconds range between 1 following and unbounded following
        )) as over_seconds
    from judged
    where series is not null
    union all
    select *, ended_seconds as over_seconds from judged
    where series is null
)

select
    stay_id,
    feature,
    origin,
    verdict,
    value,
    measured_seconds,
    {{ hour_of('measured_seconds') }} as hour,
    {{ hour_of('available_seconds') }} + 1 as known_hour,
    case when over_seconds >= end_seconds then last_hour else least({{ hour_of('over_seconds') }}, last_hour) end as last_hour
from ended
