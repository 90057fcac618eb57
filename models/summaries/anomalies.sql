{{ config(materialized='cached_view') }}

select
    anomaly,
    count(*) as stays
from {{ ref('input_stays') }}
where anomaly is not null and stay_id in (select stay_id from {{ ref('cohort') }})
group by anomaly
order by anomaly
