{{ config(materialized='cached_view') }}

-- A view, because DuckDB would hold all the rows of a common table expression that is read twice.
select
    chart.stay_id,
    'chartevents' as source,
    chart.itemid as code,
    chart.valuenum as value,
    {{ seconds_between('stays.intime', 'chart.charttime') }} as measured_seconds,
    {{ seconds_between('stays.intime', 'chart.storetime') }} as known_seconds,
    chart.is_intubated,
    cast(null as varchar) as rejection
from {{ ref('raw_mimiciv__chartevents') }} as chart
left join {{ ref('stg_mimiciv__icu_stays') }} as stays on chart.stay_id = stays.stay_id
