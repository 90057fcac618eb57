{{ config(materialized='cached_view') }}

select
    stay_id,
    {{ each_between('hour', 'last_hour') }} as hour{% for name in state_features() %}, {{ quoted_name(name) }}{% endfor %}
from {{ ref('int_state_changes') }}
