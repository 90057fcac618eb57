{{ config(materialized='ephemeral') }}

{% set monitors = {'vitalPeriodic': ref('raw_eicu__vital_periodic'), 'vitalAperiodic': ref('raw_eicu__vital_aperiodic')} %}

with labs as (
    select
        patientunitstayid as stay_id,
        'lab' as source,
        labname as code,
        labmeasurenamesystem as unit,
        labresult as value,
        labresultoffset * 60 as measured_seconds,
        greatest(labresultoffset, labresultrevisedoffset) * 60 as known_seconds,
        coalesce(labresultrevisedoffset, labresultoffset) * 60 as entered_seconds
    from {{ ref('raw_eicu__lab') }}
)

-- One draw can be entered several times. Each entry holds until the next.
select
    * exclude (entered_seconds),
    min(known_seconds) over (
        partition by stay_id, code, measured_seconds
        order by entered_seconds
        range between 1 following and unbounded following
    ) as superseded_seconds
from labs

{% for source, relation in monitors.items() %}
    {% for column in wanted_columns(source, besides=['patientunitstayid', 'observationoffset']) %}
        union all by name
        select
            patientunitstayid as stay_id,
            '{{ source }}' as source,
            '{{ column }}' as code,
            {{ column }} as value,
            observationoffset * 60 as measured_seconds
        from {{ relation }}
        where {{ column }} is not null
    {% endfor %}
{% endfor %}
