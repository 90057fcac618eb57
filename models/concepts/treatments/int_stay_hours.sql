{{ config(materialized='shared_table') }}

{% set limit = 300000000 %}
{% set hours = 'select sum(greatest(end_seconds, 0) / 3600) from ' ~ ref('input_stays') %}
{% for (total,) in rows_of(hours, ref('input_stays')) if clinical_concepts() and (total or 0) > limit %}
    {% do refuse('Treatments and scores are worked out for every hour, and these stays last more than 300 million hours in all. '
        ~ 'Check the unit of their durations, or use fewer stays.') %}
{% endfor %}

-- One row per stay, with the last hour of its `state`. A stay that has not ended runs to its last reading, or for a year.
with open_stays as (
    select
        stay_id,
        least(max(known_hour), 8760) as last_hour
    from {{ ref('int_readings') }}
    inner join {{ ref('input_stays') }} as stays using (stay_id)
    where stays.end_seconds is null
    group by stay_id
)

select
    stays.stay_id,
    stays.end_seconds,
    greatest(coalesce(cast(ceil(stays.end_seconds / 3600) as bigint), open_stays.last_hour), 0) as last_hour
from {{ ref('input_stays') }} as stays
left join open_stays on stays.stay_id = open_stays.stay_id
where {{ clinical_concepts() | length > 0 }}
