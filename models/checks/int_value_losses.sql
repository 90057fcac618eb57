{{ config(materialized='ephemeral') }}

-- Losses too large to be dirt. There is a least count too, so that one cell does not stop a small table.
with verdicts as (
    select feature, 'dynamic' as kind, verdict, n_values from {{ ref('reading_counts') }}
    union all
    select feature, 'treatment' as kind, verdict, count(*) as n_values from {{ ref('int_treatment_records') }}
    where origin = 'record'
    group by feature, verdict
    union all
    select feature, 'static' as kind, verdict, count(*) as n_values from {{ ref('int_attributes') }}
    where landmark_hours = {{ setting('landmark_hours') | last }}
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
        *,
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
