{{ config(materialized='ephemeral') }}

{% set first_landmark, last_landmark = setting('landmark_hours') | first, setting('landmark_hours') | last %}
{% set windows = ref('int_windows') %}
{% set has_windows = rows_of('select 1 from ' ~ windows ~ ' limit 1', windows) | length > 0 %}
{% set has_age_limit = setting('min_age') not in (none, default_of('min_age')) or setting('max_age') is not none %}

-- Losses too large to be chance or dirt. Each needs a least count too, so that a small table is not stopped for one cell.
with verdicts as (
    select feature, 'dynamic' as kind, verdict, n_values from {{ ref('reading_counts') }}
    union all
    select feature, 'static' as kind, verdict, count(*) as n_values from {{ ref('int_attributes') }}
    where landmark_hours = {{ last_landmark }}
    group by feature, verdict
),

judged as (
    select
        feature,
        verdict,
        n_values,
        sum(n_values) over (partition by feature, kind) as n_judged
    from verdicts
    where coalesce(verdict in ('out_of_range', 'unknown_unit'), true) and {{ is_chosen('feature') }}
),

large as (
    select
        judged.*,
        feature || ' loses ' || n_values || ' of its ' || n_judged || ' values' as loss
    from judged
    where
        (n_values >= 5 and n_values = n_judged)
        or (n_values >= 20 and n_values >= n_judged * case when verdict = 'unknown_unit' then 0.1 else 0.25 end)
),

-- Only a text that many values share is shown: a rare one may be a patient's.
refused_units as (
    select
        feature,
        max(concept_unit) as concept_unit,
        {{ listed("case when n_values >= 5 then left(unit, 20) end") }} as units
    from {{ ref('units') }}
    where treatment = 'refused'
    group by feature
),

concept_units as (
    select distinct feature, unit from {{ ref('int_codes') }}
),

durations as (
    select
        stay_id,
        case when reason in ('missing_start_or_end', 'negative_duration', 'absurd_duration') then 1 end as lost
    from {{ ref('int_decisions') }}
    where landmark_hours = {{ first_landmark }} and coalesce(reason not in ('not_listed', 'not_first_stay'), true)
),

-- By how the stay is said to have ended, with a time or without.
durations_by_ending as (
    select
        endings.code,
        count(durations.lost) as n_lost,
        count(*) as n_stays
    from durations
    inner join (
        select events.stay_id, max(rules.code) as code
        from {{ ref('input_events') }} as events
        inner join {{ ref('int_outcome_rules') }} as rules on events.event = rules.event
        group by events.stay_id
    ) as endings on durations.stay_id = endings.stay_id
    group by endings.code
),

one_sided as (
    select * from durations_by_ending
    where n_lost >= 5 and n_lost >= 0.9 * n_stays and n_lost >= 0.05 * (select count(*) from durations)
),

reported as (
    select
        cohort.split,
        count(distinct cohort.patient_id) as n_patients,
        count(distinct case when reports.stay_id is not null then cohort.patient_id end) as n_reported
    from {{ ref('cohort') }} as cohort
    left join (select distinct stay_id from {{ ref('reports') }}) as reports on cohort.stay_id = reports.stay_id
    group by cohort.split
)

select
    large.feature as name,
    large.loss || ' to its range in the seed concepts. They are probably not in ' || coalesce(concept_units.unit, 'its unit')
    || ': convert them or state their unit, or rename the feature if it is another quantity.' as loss
from large
left join concept_units on large.feature = concept_units.feature
where large.verdict = 'out_of_range'
union all
select
    large.feature as name,
    large.loss || ' to a unit that is not known (' || coalesce(refused_units.units, 'see the table units') || '). '
    || 'Add the row CONCEPT,UNIT,,,0,N to seeds/unit_conversions.csv, where N of that unit make 1 '
    || refused_units.concept_unit || '; `survhouse init .` makes that file.' as loss
from large
inner join refused_units on large.feature = refused_units.feature
where large.verdict = 'unknown_unit'
union all
select
    'durations' as name,
    n_lost || ' of the ' || n_stays || ' stays ' || case when code = 0 then 'that are censored' else 'with event ' || code end
    || ' have no usable duration, so the cohort would be chosen by its outcome. Give each the time of its event or last follow-up.' as loss
from one_sided
union all
select
    'durations' as name,
    count(lost) || ' of ' || count(*) || ' stays have a duration that is missing, negative or over 150 years. '
    || 'Check its column and unit, and that start and end are not swapped.' as loss
from durations
having count(lost) >= 20 and count(lost) >= 0.25 * count(*) and not exists (select 1 from one_sided where n_stays < (select count(*) from durations))
union all
select
    'reports' as name,
    'None of the ' || held_out.n_patients || ' patients in the ' || held_out.split || ' split has a report, while '
    || training.n_reported || ' of ' || training.n_patients || ' in training do. The reports probably cover other years or sites: '
    || 'MIMIC-IV-Note 2.2 lacks the stays that MIMIC-IV 3 added. Use the matching release or another split, or turn radiology off.' as loss
from reported as held_out
inner join reported as training on training.split = 'train'
-- Where 7 are expected, chance gives none less than once in 1,000 times.
where held_out.n_reported = 0 and held_out.n_patients * training.n_reported >= 7 * training.n_patients
{% if setting('features') %}
    union all
    select
        'features' as name,
        'Setting features names no concept of which the cohort has a value. The table reading_counts lists what the files hold.' as loss
    where not exists (select 1 from {{ ref('features') }} where feature in ({{ quoted_list(setting('features')) }}))
{% endif %}
{% if has_age_limit %}
    union all
    select
        '{{ 'min_age' if setting('max_age') is none else 'max_age' }}' as name,
        'An age limit is set, but no stay has an age. Give the ages, or remove the limit.' as loss
    from {{ ref('input_stays') }}
    having count(age) = 0
{% endif %}
{% if setting('timeseries') and not has_windows %}
    union all
    select
        'measurements' as name,
        'No measurement is usable in any stay before the landmark. Their times probably count from another origin, or in '
        || 'another unit, than hours since the stay began. If not, dropped_values says why.' as loss
    where exists (select 1 from {{ ref('input_measurements') }} where value is not null)
{% endif %}
/* {{ ref('features') }} {{ ref('input_measurements') }} {{ ref('input_stays') }} {{ windows }} */
