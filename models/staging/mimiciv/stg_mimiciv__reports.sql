{{ config(materialized='ephemeral') }}

-- A report is signed at `storetime`. Its admission id can be empty, so join on the person.
select
    stays.stay_id,
    reports.text,
    {{ seconds_between('stays.intime', 'reports.charttime') }} as measured_seconds,
    {{ seconds_between('stays.intime', 'reports.storetime') }} as known_seconds
from {{ ref('raw_mimiciv__radiology') }} as reports
inner join {{ ref('stg_mimiciv__icu_stays') }} as stays on reports.subject_id = stays.subject_id
