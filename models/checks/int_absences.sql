{{ config(materialized='ephemeral') }}

{% set windows, measurements = ref('int_windows'), ref('input_measurements') %}
{% set features, stays = ref('features'), ref('input_stays') %}
{% set has_windows = rows_of('select 1 from ' ~ windows ~ ' limit 1', windows) | length > 0 %}

-- What the settings ask for, and the cohort wholly lacks.
with reported_stays as (
    select distinct stay_id from {{ ref('reports') }}
),

reported as (
    select
        cohort.split,
        count(distinct cohort.patient_id) as n_patients,
        count(distinct case when reported_stays.stay_id is not null then cohort.patient_id end) as n_reported
    from {{ ref('cohort') }} as cohort
    left join reported_stays on cohort.stay_id = reported_stays.stay_id
    group by cohort.split
)

select
    'reports' as name,
    'None of the ' || held_out.n_patients || ' patients in the ' || held_out.split || ' split has a report, while '
    || training.n_reported || ' of ' || training.n_patients || ' in training do. '
    || 'The reports probably cover other years or sites: MIMIC-IV-Note 2.2 lacks the stays that MIMIC-IV 3 added. '
    || 'Use the matching release or another split, or turn radiology off.' as loss
from reported as held_out
inner join reported as training on training.split = 'train'
-- Where 7 are expected, chance gives none less than once in 1,000 times.
where held_out.n_reported = 0 and held_out.n_patients * training.n_reported >= 7 * training.n_patients
{% if setting('features') %}
    union all
    select
        'features' as name,
        'Setting features names no concept of which the cohort has a value. '
        || 'The table reading_counts lists what the files hold.' as loss
    from {{ features }}
    where feature in ({{ quoted_list(setting('features')) }})
    having count(*) = 0
{% endif %}
{% if setting('min_age') not in (none, default_of('min_age')) or setting('max_age') is not none %}
    union all
    select
        '{{ "min_age" if setting("max_age") is none else "max_age" }}' as name,
        'An age limit is set, but no stay has an age. Give the ages, or remove the limit.' as loss
    from {{ stays }}
    having count(age) = 0
{% endif %}
{% if setting('timeseries') and not has_windows %}
    union all
    select
        'measurements' as name,
        'No measurement is usable in any stay before the landmark. Their times probably count from another origin, or in '
        || 'another unit, than hours since the stay began. Or all were known too late: see dropped_values.' as loss
    from {{ measurements }}
    having count(value) > 0
{% endif %}
