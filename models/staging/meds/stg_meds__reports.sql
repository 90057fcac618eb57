{{ config(materialized='ephemeral') }}

{% if execute and setting('radiology') and not setting('report_codes') %}
    {% do refuse("Setting radiology needs report_codes: the codes whose text_value is a report.") %}
{% endif %}

select
    spans.stay_id,
    data.text_value as text,
    {{ seconds_between('spans.start_time', 'data.time') }} as measured_seconds,
    measured_seconds + 86399 * cast({{ is_bare_date('data.time') }} as integer) as known_seconds
from {{ ref('raw_meds__data') }} as data
inner join {{ ref('stg_meds__spans') }} as spans on data.subject_id = spans.subject_id
where {{ is_covered('data.code', setting('report_codes')) }}
