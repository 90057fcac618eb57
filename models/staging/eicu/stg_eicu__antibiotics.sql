{{ config(materialized='ephemeral') }}

{% set medication = ref('raw_eicu__medication') %}

-- Orders, not doses. The mark of a cancelled order has no time, so only a stop before the start counts as one.
select
    orders.stay_id,
    orders.source,
    orders.code,
    1 as value,
    orders.measured_seconds,
    orders.known_seconds,
    -- An order that is never stopped lapses after 30 days.
    greatest(least(orders.stop_seconds, orders.measured_seconds + 30 * 86400), orders.known_seconds) as ended_seconds,
    case
        when routes.text is null then 'not_systemic'
        when orders.stop_seconds < orders.measured_seconds then 'cancelled'
    end as rejection
from {{ rows_that_say(medication, 'drug', 'drug') }} as orders
left join {{ named_concepts(medication, 'route', 'route') }} as routes on orders.route = routes.text
where orders.code = 'antibiotic'
