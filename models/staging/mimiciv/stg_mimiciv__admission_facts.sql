{{ config(materialized='ephemeral') }}

{% set stays, services = ref('stg_mimiciv__icu_stays'), ref('raw_mimiciv__services') %}

-- A stay is surgical if a surgical service has the patient on arrival, or takes over within the first day.
with first_day as (
    select
        stays.stay_id,
        stays.admission_type,
        services.curr_service,
        greatest({{ seconds_between('stays.intime', 'services.transfertime') }}, 0) as measured_seconds
    from {{ stays }} as stays
    inner join {{ services }} as services
        on stays.hadm_id = services.hadm_id and services.transfertime < stays.intime + interval 1 day
    qualify
        measured_seconds > 0
        or services.transfertime = max(services.transfertime) over (partition by stays.stay_id, measured_seconds)
),

judged as (
    select
        first_day.stay_id,
        first_day.measured_seconds,
        surgical.text is not null as is_surgical,
        planned.text is not null as is_planned
    from first_day
    left join {{ named_concepts(services, 'curr_service', 'service') }} as surgical on first_day.curr_service = surgical.text
    left join {{ named_concepts(stays, 'admission_type', 'admission_type') }} as planned
        on first_day.admission_type = planned.text and planned.concept = 'planned_admission'
)

select
    stay_id,
    'feature' as source,
    unnest(['scheduled_surgery', 'unscheduled_surgery']) as code,
    cast(unnest([is_surgical and is_planned, is_surgical and not is_planned]) as integer) as value,
    measured_seconds
from judged
union all
select
    stay_id,
    'feature' as source,
    'hours_before_unit' as code,
    greatest({{ seconds_between('admittime', 'intime') }}, 0) / 3600 as value,
    0 as measured_seconds
from {{ stays }}
where admittime is not null
