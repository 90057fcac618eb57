{{ config(materialized='ephemeral') }}

with spans as (
    select
        *,
        coalesce(discharge_time, end_time) as last_time,
        cast(death_time as date) = cast(last_time as date) as died_on_last_day,
        died_on_last_day and {{ is_bare_date('death_time') }} as is_dated_last_day
    from {{ ref('stg_meds__spans') }}
),

judged as (
    select
        *,
        case
            when is_discharged_dead then 'died'
            -- A date alone cannot say whether the death came before the discharge. A discharge code can.
            when is_dated_last_day and has_died_codes and discharge_time is not null then 'alive'
            when death_time <= last_time or (died_on_last_day and {{ is_bare_date('last_time') }}) then 'died'
            when discharge_time is not null then 'alive'
        end as status,
        coalesce(status = 'died', false) as has_died,
        case
            when not has_died then last_time
            when {{ is_bare_date('death_time') }} then least({{ latest_meant_by('death_time') }}, last_time)
            when death_time < last_time + interval 1 day then death_time
            else last_time
        end as status_time
    from spans
),

endings as (
    select
        stay_id,
        status,
        {{ seconds_between('start_time', 'status_time') }} as status_seconds,
        {{ seconds_between('start_time', 'end_time') }} as unit_end_seconds,
        case when next_start_time < discharge_time then {{ seconds_between('start_time', 'next_start_time') }} end
            as next_start_seconds,
        not has_died or status_time > end_time as left_unit_alive,
        has_died as flagged_dead
    from judged
),

-- The rest serves the outcome `codes`.
facts as (
    select
        *,
        {{ is_covered('code', setting('death_codes')) }} as is_death,
        {{ is_bare_date('time') }} and (is_death or bool_and({{ is_bare_date('time') }}) over (partition by code)) as is_date
    from {{ ref('stg_meds__facts') }}
),

since_start as (
    select
        judged.stay_id,
        judged.start_time,
        judged.has_died,
        judged.status_time,
        facts.* exclude (stay_id)
    from judged
    inner join facts on judged.subject_id = facts.subject_id
    where facts.time >= judged.start_time or (facts.is_date and facts.time = date_trunc('day', judged.start_time))
),

follow_up as (
    {% if setting('censoring_codes') %}
        select
            stay_id,
            min(greatest({{ seconds_between('start_time', 'time') }}, 0)) as end_seconds
        from since_start
        where {{ is_covered('code', setting('censoring_codes')) }}
        group by stay_id
    {% else %}
        select
            stay_id,
            unit_end_seconds as end_seconds
        from endings
    {% endif %}
),

-- A date alone counts when that day ends, or with a follow-up that ends on that day. A death in hospital is timed as
-- for the other outcomes, and one after a live discharge stays after it.
coded as (
    select
        stay_id,
        'code ' || {{ covering_code('code', setting('outcome_codes')) }} as event,
        {{ seconds_between('start_time', 'time') }} as seconds,
        case
            when not is_date then seconds
            when is_death and has_died then {{ seconds_between('start_time', 'status_time') }}
            when not is_death and end_seconds - seconds between 0 and 86399 then end_seconds
            else seconds + 86399
        end as event_seconds
    from since_start
    left join follow_up using (stay_id)
    where {{ is_covered('code', setting('outcome_codes')) }}
)

{{ icu_events('endings') }}
union all
{{ unit_exit_events('endings') }}
{% if setting('outcome_codes') %}
    union all
    select stay_id, event, event_seconds from coded
    union all
    select stay_id, 'follow_up_end' as event, end_seconds from follow_up
{% endif %}
