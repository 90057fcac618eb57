{{ config(materialized='cached_view') }}

select
    anomaly,
    count(*) as stays
from {{ ref('input_stays') }}
-- A stay that began after a death is at risk of nothing, and so in no cohort.
where anomaly = 'began_after_death' or (anomaly is not null and stay_id in (select stay_id from {{ ref('cohort') }}))
group by anomaly
union all
select
    'listed_but_not_in_files' as anomaly,
    count(*) as stays
from {{ listed_stays() }} as listed
where
    not exists (
        select 1 from {{ ref('input_stays') }} as stays
        where cast(stays.stay_id as string) = listed.stay_id
    )
having count(*) > 0
order by anomaly
