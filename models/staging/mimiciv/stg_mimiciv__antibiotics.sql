{{ config(materialized='ephemeral') }}

{% set pharmacy = ref('raw_mimiciv__pharmacy') %}

-- Orders, not doses. They have no stay id: join on the person, and let time decide.
select
    stays.stay_id,
    'feature' as source,
    'antibiotic' as code,
    1 as value,
    {{ seconds_between('stays.intime', 'orders.starttime') }} as measured_seconds,
    {{ seconds_between('stays.intime', 'orders.entertime') }} as known_seconds,
    -- An order that is never stopped lapses after 30 days.
    greatest(least({{ seconds_between('stays.intime', 'orders.stoptime') }}, measured_seconds + 30 * 86400), known_seconds)
        as ended_seconds,
    case
        when routes.text is null then 'not_systemic'
        when orders.stoptime < orders.starttime then 'cancelled'
    end as rejection
from {{ pharmacy }} as orders
inner join {{ named_concepts(pharmacy, 'medication', 'drug') }} as drugs on orders.medication = drugs.text
inner join {{ ref('stg_mimiciv__icu_stays') }} as stays on orders.subject_id = stays.subject_id
left join {{ named_concepts(pharmacy, 'route', 'route') }} as routes on orders.route = routes.text
where drugs.concept = 'antibiotic'
