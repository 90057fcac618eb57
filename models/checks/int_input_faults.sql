{{ config(materialized='ephemeral') }}

{% set keys = {
    'code_map or concepts': (ref('int_codes'), 'source, code'),
    'outcomes': (ref('int_outcome_rules'), 'event'),
    'outcome_predicates': (ref('outcome_predicates'), 'outcome'),
    'adult_ranges': (ref('adult_ranges'), 'concept'),
} %}

-- Everything joins on the stay and splits on the patient.
select
    'Duplicate stay ids: ' || (count(stay_id) - count(distinct stay_id)) || ' rows repeat a stay. '
    || 'Look in {{ stay_files() }} for a repeated id or row, and keep one of each.' as fault
from {{ ref('input_stays') }}
having count(stay_id) > count(distinct stay_id)
union all
select count(*) || ' stays have no stay id or no patient id. Fill them in, or remove those rows from {{ stay_files() }}.' as fault
from {{ ref('input_stays') }}
where stay_id is null or patient_id is null
having count(*) > 0
{% for seed, (relation, key) in keys.items() %}
    union all
    select 'The seed {{ seed }} has several rows for ' || concat_ws(' ', {{ key }}) || '. Keep one.' as fault
    from {{ relation }}
    group by {{ key }}
    having count(*) > 1
{% endfor %}
union all
select 'The causes of this outcome are not numbered 1, 2 and so on, each with one name. Correct the seed outcomes.' as fault
from {{ ref('causes') }}
having count(*) != max(event) or count(*) != count(distinct event)
union all
select 'Rows of the seed unit_conversions overlap for ' || one.concept || ', so a value would count twice. Keep one.' as fault
from {{ ref('int_conversions') }} as one
inner join {{ ref('int_conversions') }} as other
    on
        one.concept = other.concept
        and one.unit is not distinct from other.unit
        and coalesce(one.low <= other.high, true)
        and coalesce(one.high >= other.low, true)
group by one.concept, one.unit, one.low, one.high
having count(*) > 1
union all
select
    feature || ' is stated in ' || count(*) || ' units, which cannot be pooled; the table units lists them. '
    || 'Set units_in_names to true for a feature per unit, or give it rows in the seeds concepts and unit_conversions.' as fault
from {{ ref('units') }}
where concept_unit is null
group by feature, kind
having count(*) > 1
