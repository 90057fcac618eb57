{{ config(materialized='ephemeral') }}

with groups as (
    select
        {% for name in ['sex', 'race', 'unit'] %}
            max(category) filter (name = '{{ name }}') as {{ name }},
        {% endfor %}
        stay_id
    from {{ ref('stg_meds__descriptions') }}
    group by stay_id
)

select
    spans.stay_id,
    spans.subject_id as patient_id,
    spans.stay_number,
    {{ seconds_between('spans.start_time', 'spans.end_time') }} as end_seconds,
    date_sub('year', spans.birth_time, spans.start_time) as age,
    count(spans.birth_time) over () = 0 as is_age_optional,
    groups.* exclude (stay_id),
    {% if not execute or setting('split_by') == 'files' %}
        (
            select case min(split) when 'train' then 'train' when 'tuning' then 'val' when 'held_out' then 'test' end
            from {{ ref('raw_meds__subject_splits') }} as splits
            where splits.subject_id = spans.subject_id
            having count(distinct split) = 1
        ) as listed_split,
    {% endif %}
    case
        when {{ latest_meant_by('spans.death_time') }} < spans.start_time then 'began_after_death'
        when spans.next_start_time < spans.end_time then 'another_start_before_end'
        when spans.discharge_time is null then 'no_discharge'
        when spans.end_time > spans.discharge_time then 'left_unit_after_hospital'
        when spans.is_discharged_dead and spans.death_time is null then 'death_without_time'
    end as anomaly
from {{ ref('stg_meds__spans') }} as spans
left join groups on spans.stay_id = groups.stay_id
