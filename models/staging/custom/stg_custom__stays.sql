{{ config(materialized='ephemeral') }}

{% set exit_unit = unit_in(their_name('stays', 'exit_hours')) or duration_unit() %}

with stays as (
    select
        * replace (coalesce(patient_id, stay_id) as patient_id, nullif(age, 'nan') as age),
        count(start_time) over () > 0 as has_start_times,
        count(split) over () > 0 as has_splits
    from {{ ref('raw_custom__stays') }}
)

select
    stay_id,
    patient_id,
    case
        when {{ setting('first_stay_only') }} and not has_start_times and count(*) over (partition by patient_id) > 1
            then {{ fail("'Setting first_stay_only needs a start_time in stays, to tell which stay came first.'") }}
        else row_number() over (partition by patient_id order by start_time, stay_id)
    end as stay_number,
    case
        when duration_hours is not null then try_cast(coalesce(
            {{ elapsed_seconds('exit_hours', exit_unit) }}, {{ elapsed_seconds('duration_hours', duration_unit()) }}
        ) as bigint)
    end as end_seconds,
    age,
    count(age) over () = 0 as is_age_optional,
    is_age_hidden,
    sex,
    race,
    hospital,
    year_group,
    unit,
    {% if setting('split_by') == 'files' %}
        case
            when lower(split) in ('train', 'training') then 'train'
            when lower(split) in ('val', 'valid', 'validation', 'tuning') then 'val'
            when lower(split) in ('test', 'held_out') then 'test'
            when split is not null or not has_splits
                then {{ fail("'Setting split_by is files, so stays needs a column split that holds only train, val or test.'") }}
        end as listed_split,
    {% endif %}
    case when event is null then 'no_event_recorded' end as anomaly
from stays
