{{ config(materialized='ephemeral') }}

{% set tests = ref('raw_mimiciv__microbiologyevents') %}

-- One row per draw. One that has only a date counts from the end of that day.
with draws as (
    select distinct
        tests.subject_id,
        coalesce(tests.charttime, tests.chartdate + interval 1 day) as drawn
    from {{ tests }} as tests
    inner join {{ named_concepts(tests, 'test', 'microbiology') }} as cultures on tests.test = cultures.text
)

select
    stays.stay_id,
    'feature' as source,
    'culture' as code,
    1 as value,
    {{ seconds_between('stays.intime', 'draws.drawn') }} as measured_seconds,
    measured_seconds as ended_seconds
from draws
inner join {{ ref('stg_mimiciv__icu_stays') }} as stays on draws.subject_id = stays.subject_id
