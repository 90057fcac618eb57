{{ config(materialized='ephemeral') }}

-- One row per value and stay of its subject. MEDS has one time, so a value is known when it is measured.
-- A code that has dates alone could have been measured at any time of the day, and is known when the day ends.
select
    spans.stay_id,
    data.subject_id,
    data.time,
    data.text_value,
    codes.* exclude (code),
    -- Seven digits give back what was typed: as a 32-bit float, 0.21 is 0.20999999.
    coalesce(
        round(cast(data.numeric_value as double), 6 - try_cast(floor(log10(abs(data.numeric_value) + 1e-30)) as integer)),
        try_cast(data.text_value as double),
        {{ bounded_number('data.text_value') }}
    ) as value,
    {{ seconds_between('spans.start_time', 'data.time') }} as measured_seconds,
    measured_seconds + case when codes.has_dates_alone then 86399 else 0 end as known_seconds
from {{ ref('raw_meds__data') }} as data
inner join {{ ref('stg_meds__codes') }} as codes on data.code = codes.code
inner join {{ ref('stg_meds__spans') }} as spans on data.subject_id = spans.subject_id
where data.stay_id is null or not spans.has_own_id or data.stay_id = spans.stay_id
