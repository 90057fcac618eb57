{{ config(materialized='ephemeral') }}

with chart as not materialized (
    select * from {{ ref('stg_mimiciv__chart_values') }}
    where {{ is_mapped('code', 'chartevents', "kind = 'dynamic'") }}
),

-- Many labs have no admission id, and none has a stay id: join on the person, and let time decide.
labs as not materialized (
    select
        stays.stay_id,
        'labevents' as source,
        labs.itemid as code,
        labs.valueuom as unit,
        labs.valuenum as value,
        {{ seconds_between('stays.intime', 'labs.charttime') }} as measured_seconds,
        {{ seconds_between('stays.intime', 'labs.storetime') }} as known_seconds,
        labs.specimen_id as specimen,
        labs.is_arterial
    from {{ ref('raw_mimiciv__labevents') }} as labs
    inner join {{ ref('stg_mimiciv__icu_stays') }} as stays on labs.subject_id = stays.subject_id
)

{{ with_intubation('chart', is_mapped('code', 'chartevents', "concept = 'gcs_verbal'")) }}
union all by name
{{ with_arterial_oxygen(
    'labs', is_mapped('code', 'labevents', "concept = 'pao2'"), is_mapped('code', 'labevents', "concept = 'specimen_type'")
) }}
