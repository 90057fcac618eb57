{{ config(materialized='cached_table') }}

-- One row per stay and landmark, with the first rule that excludes it, if any.
with facts as (
    select
        candidates.*,
        stays.stay_number,
        stays.end_seconds,
        stays.is_age_optional,
        outcomes.outcome_seconds,
        outcomes.is_eligible,
        splits.split,
        splits.patient_split,
        passed.stay_id is not null as passes_filter,
        listed.stay_id is not null as is_listed
    from {{ ref('int_candidates') }} as candidates
    inner join {{ ref('input_stays') }} as stays on candidates.stay_id = stays.stay_id
    inner join {{ ref('int_outcomes') }} as outcomes
        on candidates.stay_id = outcomes.stay_id and candidates.landmark_hours = outcomes.landmark_hours
    inner join {{ ref('int_splits') }} as splits on candidates.stay_id = splits.stay_id
    left join {{ listed_stays() }} as listed on cast(candidates.stay_id as string) = listed.stay_id
    left join {{ ref('cohort_filter') }} as passed
        on candidates.stay_id = passed.stay_id and candidates.landmark_hours = passed.landmark_hours
)

select
    stay_id,
    patient_id,
    landmark_hours,
    split,
    age,
    sex,
    race,
    hospital,
    year_group,
    unit,
    case
        {% for reason, predicate, _ in exclusion_rules() %}
            when {{ predicate }} then '{{ reason }}'
        {% endfor %}
    end as reason
from facts
