{{ config(materialized='ephemeral') }}

with chart as not materialized (
    select * from {{ ref('stg_mimiciv__chart_values') }}
),

labs as not materialized (
    select * from {{ ref('raw_mimiciv__labevents') }}
),

-- Arterial and venous gases share item ids. Another item of the specimen says which it was.
arterial_specimens as (
    select
        specimen_id,
        min(greatest(storetime, charttime)) as known_time
    from labs
    where is_arterial and {{ is_mapped('itemid', 'labevents', "concept = 'specimen_type'") }}
    group by specimen_id
),

-- Many labs have no admission id, and none has a stay id: join on the person, and let time decide.
stay_labs as (
    select
        stays.stay_id,
        stays.intime,
        labs.*,
        {{ is_mapped('labs.itemid', 'labevents', "concept = 'pao2'") }} as must_be_arterial
    from labs
    inner join {{ ref('stg_mimiciv__icu_stays') }} as stays on labs.subject_id = stays.subject_id
    where not {{ is_mapped('labs.itemid', 'labevents', "concept = 'specimen_type'") }}
)

select * from chart
where {{ is_mapped('code', 'chartevents', "kind = 'dynamic'") }}
union all by name
select
    stay_id,
    'derived' as source,
    'intubated' as code,
    case when rejection = 'intubated' then 1 when value is not null then 0 end as value,
    measured_seconds,
    known_seconds
from chart
where {{ is_mapped('code', 'chartevents', "concept = 'gcs_verbal'") }}
union all by name
select
    labs.stay_id,
    'labevents' as source,
    labs.itemid as code,
    labs.valuenum as value,
    {{ seconds_between('labs.intime', 'labs.charttime') }} as measured_seconds,
    {{ seconds_between('labs.intime', 'greatest(labs.storetime, arterial.known_time)') }} as known_seconds,
    case when labs.must_be_arterial and arterial.specimen_id is null then 'not_arterial' end as rejection
from stay_labs as labs
left join arterial_specimens as arterial on (case when labs.must_be_arterial then labs.specimen_id end) = arterial.specimen_id
