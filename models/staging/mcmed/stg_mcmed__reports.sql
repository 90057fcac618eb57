{{ config(materialized='ephemeral') }}

select
    reports.csn as stay_id,
    concat_ws(': ', reports.study, reports.impression) as text,
    {{ seconds_between('visits.arrival_time', 'reports.result_time') }} as measured_seconds
from {{ ref('raw_mcmed__rads') }} as reports
left join {{ ref('stg_mcmed__visits') }} as visits on reports.csn = visits.stay_id
where reports.impression is not null
