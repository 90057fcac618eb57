{{ config(materialized='cached_table') }}

{% set required = ['start_codes', 'end_codes'] %}

-- One row per stay: a start code, with the end and the hospital discharge that follow it.
with starts as (
    select
        *,
        row_number() over by_time as stay_number,
        lead(time) over by_time as next_start_time
    from {{ moments_of('start_codes') }}
    window by_time as (partition by subject_id order by time)
),

-- Stays may share an end, as when each starts at leaving the unit: to drop the earlier would select on a readmission.
-- But an end past a new admission is that admission's, if another start came too or this one only trails a discharge.
ended as (
    select
        starts.subject_id,
        starts.stay_number,
        coalesce(starts.stay_id, starts.subject_id || '-' || starts.stay_number) as stay_id,
        starts.stay_id is not null as has_own_id,
        starts.time as start_time,
        starts.next_start_time,
        case
            when starts.next_start_time < ends.time and (admissions.time < ends.time or ends.stay_id != starts.stay_id) then null
            when admissions.time < ends.time and starts.time < discharges.time + interval 1 day then null
            else ends.time
        end as end_time
    from starts
    asof left join {{ moments_of('end_codes') }} as ends on starts.subject_id = ends.subject_id and starts.time < ends.time
    asof left join {{ moments_of('admission_codes') }} as admissions
        on starts.subject_id = admissions.subject_id and starts.time < admissions.time
    asof left join {{ moments_of('discharge_codes') }} as discharges
        on starts.subject_id = discharges.subject_id and starts.time >= discharges.time
),

-- A discharge after the next admission is that admission's.
discharged as (
    select
        ended.*,
        case when discharges.time <= coalesce(admissions.time, 'infinity') then discharges.time end as discharge_time
    from ended
    asof left join {{ moments_of('discharge_codes') }} as discharges
        on ended.subject_id = discharges.subject_id and ended.start_time < discharges.time
    asof left join {{ moments_of('admission_codes') }} as admissions
        on ended.subject_id = admissions.subject_id and ended.end_time <= admissions.time
),

lives as (
    select
        subject_id,
        min(time) filter (code = 'MEDS_BIRTH') as birth_time,
        min(time) filter ({{ is_covered('code', setting('death_codes')) }}) as death_time
    from {{ ref('stg_meds__facts') }}
    group by subject_id
),

{% for name in required %}
    found_{{ name }} as (
        select
            case
                when count(*) > 0 then true
                else {{ fail(quoted('No timed row has a code of the setting ' ~ name ~ '. '
                    ~ 'Set it to the codes that your data set uses: `survhouse check meds` lists the commonest.')) }}
            end as is_found
        from {{ moments_of(name) }}
    ),
{% endfor %}

died as (
    select * from {{ moments_of('died_codes') }}
)

select
    discharged.*,
    lives.birth_time,
    lives.death_time,
    died.time is not null as is_discharged_dead,
    (select count(*) > 0 from died as any_died) as has_died_codes
from discharged
left join lives on discharged.subject_id = lives.subject_id
left join died on discharged.subject_id = died.subject_id and discharged.discharge_time = died.time
where
    (select is_found from found_start_codes)
    {% for name in required[1:] %}
        and (select is_found from found_{{ name }})
    {% endfor %}
