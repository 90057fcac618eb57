{{ config(materialized='ephemeral') }}

-- The history includes the future, and has dates without times: a row is known when its day ends.
select
    visits.stay_id,
    replace(lower(history.codetype), 'dx', '') || ':' || trim(history.code) as code,
    {{ seconds_between('visits.arrival_time', 'cast(history.noted_date as date) + 1') }} as known_seconds
from {{ ref('raw_mcmed__pmh') }} as history
inner join {{ ref('stg_mcmed__visits') }} as visits on history.mrn = visits.mrn
