{{ config(materialized='ephemeral') }}

{% set orders = ref('raw_mcmed__orders') %}
{% set recorded = [
    'vasopressor', 'norepinephrine_rate', 'epinephrine_rate', 'phenylephrine_rate', 'dopamine_rate', 'dobutamine_rate',
    'vasopressin_rate', 'antibiotic',
] %}

-- An order has the time of its first dose, but no rate and no stop. One that was never given is no treatment.
select
    orders.csn as stay_id,
    orders.source,
    orders.code,
    orders.said as value,
    {{ seconds_between('visits.arrival_time', 'orders.first_admin_time') }} as measured_seconds,
    {{ seconds_between('visits.arrival_time', 'orders.order_time') }} as known_seconds,
    measured_seconds + 3600 * case orders.code when 'antibiotic' then 24 else 6 end as ended_seconds,
    case
        when orders.first_admin_time is null then 'not_given'
        -- Epinephrine and phenylephrine are also single doses, as for anaphylaxis.
        when orders.code != 'antibiotic' and infusions.text is null then 'not_an_infusion'
    end as rejection
from {{ rows_that_say(orders, 'drug') }} as orders
left join {{ named_concepts(orders, 'text', 'infusion') }} as infusions on orders.text = infusions.text
left join {{ ref('stg_mcmed__visits') }} as visits on orders.csn = visits.stay_id
where orders.code in ({{ quoted_list(recorded) }})
union all by name
select * from (
    {{ interface_rows(ref('stg_mcmed__visits'), recorded) }}
)
where {{ asks_for(recorded) }}
