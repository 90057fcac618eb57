{{ config(materialized='ephemeral') }}

-- Intravenous fluids and blood. A row's `amount` is not known until its end, so only a bolus uses it.
with given as (
    {{ item_rows('inputevents', ['fluids'], 'starttime', 'endtime') }}
),

infusions as (
    select
        *,
        rate * case lower(rateuom) when 'ml/hour' then 1 when 'ml/min' then 60 when 'ml/kg/hour' then patientweight end
            as ml_per_hour,
        -- No bag lasts for 30 days. The limit is for a row with no end.
        least(end_seconds, measured_seconds + 30 * 86400) as until_seconds
    from given
    where rate is not null
),

slices as (
    select
        stay_id,
        itemid,
        ml_per_hour,
        measured_seconds,
        known_seconds,
        until_seconds,
        3600 * unnest(
            case
                when until_seconds > measured_seconds
                    then range(cast(floor(measured_seconds / 3600) as bigint), cast(ceil(until_seconds / 3600) as bigint))
                else [null]
            end
        ) as hour_seconds
    from infusions
)

select
    stay_id,
    'inputevents' as source,
    itemid as code,
    ml_per_hour * (least(until_seconds, hour_seconds + 3600) - greatest(measured_seconds, hour_seconds)) / 3600 as value,
    greatest(measured_seconds, hour_seconds) as measured_seconds,
    greatest(known_seconds, least(until_seconds, hour_seconds + 3599)) as known_seconds,
    case when ml_per_hour is null then 'unknown_unit' end as rejection
from slices
union all
select
    stay_id,
    'inputevents' as source,
    itemid as code,
    amount * case lower(amountuom) when 'ml' then 1 when 'l' then 1000 end as value,
    measured_seconds,
    greatest(known_seconds, end_seconds) as known_seconds,
    case when lower(amountuom) not in ('ml', 'l') then 'unknown_unit' end as rejection
from given
where rate is null
