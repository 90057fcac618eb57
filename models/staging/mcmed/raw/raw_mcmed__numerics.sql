{{ config(materialized='raw_table') }}

with timed as (
    select
        numerics.csn as stay_id,
        'numerics' as source,
        numerics.measure as code,
        cast(null as varchar) as unit,
        numerics.value,
        {{ seconds_between('visits.arrival_time', 'numerics.time') }} as measured_seconds,
        cast(null as bigint) as known_seconds,
        cast(null as bigint) as superseded_seconds,
        case when numerics.source = 'Monitor' and numerics.value = 0 then 'monitor_zero' end as rejection,
        visits.departure_seconds as end_seconds,
        visits.stay_id is not null as is_known_stay
    from {{ source('mcmed', 'numerics') }} as numerics
    left join {{ ref('stg_mcmed__visits') }} as visits on numerics.csn = visits.stay_id
    where {{ is_wanted('numerics.measure', 'numerics') }}
)

{{ as_readings('timed', codes_in('numerics'), conversions_in('numerics')) }}
