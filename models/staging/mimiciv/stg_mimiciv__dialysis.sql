{{ config(materialized='ephemeral') }}

-- The procedure is often stored late. The machine's settings and volumes are the bedside record.
select
    stay_id,
    'feature' as source,
    'renal_replacement' as code,
    1 as value,
    measured_seconds,
    known_seconds,
    case when end_seconds is not null then greatest(end_seconds, known_seconds) end as ended_seconds
from ({{ item_rows('procedureevents', ['renal_replacement'], 'starttime', 'endtime') }})
union all
select
    stay_id,
    'feature' as source,
    case concept when 'dialysis_patient' then 'chronic_dialysis' else 'renal_replacement' end as code,
    1 as value,
    measured_seconds,
    known_seconds,
    case when concept = 'dialysis_charted' then measured_seconds + 6 * 3600 end as ended_seconds
from ({{ item_rows('chartevents', ['dialysis_charted', 'dialysis_patient']) }})
where concept = 'dialysis_charted' or valuenum = 1
