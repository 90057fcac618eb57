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
            when not has_died or is_dated_last_day then last_time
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
        case when next_start_time < discharge_time then {{ seconds_between('start_time', 'next_start_time') }} end as next_start_seconds,
        not has_died or status_time > end_time as left_unit_alive,
        has_died as flagged_dead
    from judged
)

{{ icu_events('endings') }}
union all
{{ unit_exit_events('endings') }}
{% if setting('outcome_codes') %}
    union all
    select
        spans.stay_id,
        coalesce('code ' || {{ covering_code('facts.code', setting('outcome_codes')) }}, 'follow_up_end') as event,
        -- A code with a bare date may have come at any time of that day.
        greatest({{ seconds_between('spans.start_time', 'facts.time') }}, 0) as event_seconds
    from spans
    inner join {{ ref('stg_meds__facts') }} as facts on spans.subject_id = facts.subject_id
    where
        ({{ is_covered('facts.code', setting('outcome_codes')) }} or {{ is_covered('facts.code', setting('censoring_codes')) }})
        and (facts.time >= spans.start_time or facts.time = date_trunc('day', spans.start_time))
    {% if not setting('censoring_codes') %}
        union all
        select stay_id, 'follow_up_end' as event, unit_end_seconds from endings
    {% endif %}
{% endif %}
/* {{ ref('stg_meds__facts') }} */
