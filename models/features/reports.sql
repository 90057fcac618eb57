{{ config(materialized='cached_table') }}

select
    cohort.stay_id,
    cohort.landmark_hours,
    reports.text
from {{ ref('input_reports') }} as reports
inner join {{ ref('cohort') }} as cohort on reports.stay_id = cohort.stay_id
where
    reports.measured_seconds >= {{ -3600 * setting('lookback_hours') }}
    and greatest(reports.measured_seconds, reports.known_seconds) < cohort.landmark_hours * 3600
    and {{ trimmed('reports.text') }} != ''
