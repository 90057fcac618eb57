{{ config(materialized='shared_table') }}

-- One row per stay and hour, with each treatment and score that the study asks for.
select
    {% for name in treatment_columns() %}
        nullif(cast(treatments.{{ name }} as double), {{ unknown_dose() }}) as {{ name }},
    {% endfor %}
    {% for name in score_columns(asked_parts(['worst', 'latest'])) %}
        hourly.{{ name }},
    {% endfor %}
    {% for name in score_columns(asked_parts(['first', 'ever'])) %}
        standing.{{ name }},
    {% endfor %}
    {% for name in sepsis_columns() %}
        case when treatments.hour >= sepsis.{{ name }} then 1 when treatments.antibiotic is not null then 0 end as {{ name }},
    {% endfor %}
    treatments.stay_id,
    treatments.hour
from {{ ref('int_treatment_hours') }} as treatments
left join {{ ref('int_hourly_scores') }} as hourly on treatments.stay_id = hourly.stay_id and treatments.hour = hourly.hour
left join {{ ref('int_standing_scores') }} as standing
    on treatments.stay_id = standing.stay_id and treatments.hour between standing.hour and standing.last_hour
left join {{ ref('int_sepsis_onsets') }} as sepsis on treatments.stay_id = sepsis.stay_id
