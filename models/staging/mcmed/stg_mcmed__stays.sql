{{ config(materialized='ephemeral') }}

with listed as (
    {% if not execute or setting('split_by') == 'files' %}
        {% for split in ['train', 'val', 'test'] %}
            select csn, '{{ split }}' as split from {{ ref('raw_mcmed__split_' ~ split) }} {{ 'union' if not loop.last }}
        {% endfor %}
    {% else %}
        select
            null as csn,
            null as split
    {% endif %}
)

select
    visits.stay_id,
    visits.mrn as patient_id,
    row_number() over (partition by visits.mrn order by visits.arrival_time, visits.stay_id) as stay_number,
    case when visits.arrival_time is not null then visits.departure_seconds end as end_seconds,
    visits.age,
    visits.gender as sex,
    visits.race,
    listed.split as listed_split,
    case
        when visits.is_contradictory then 'contradictory_status'
        when visits.dispo_time is null then 'disposition_without_time'
        when visits.dispo_time > visits.departure_time then 'disposition_after_departure'
    end as anomaly
from {{ ref('stg_mcmed__visits') }} as visits
left join listed on visits.stay_id = listed.csn
