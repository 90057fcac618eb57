{{ config(materialized='shared_table') }}

{# A person's labs of other years would outnumber the stay's own. The reach is coarse, so that few settings move it. #}
{% set days_before = 30 if not execute or setting('lookback_hours') <= 30 * 24 else 365 %}
{% set until_hour = 0 if not execute or setting('require_at_risk') else [setting('landmark_hours') | last, 168] | max %}

-- The one pass over all measurements. It knows nothing of landmarks, cohorts, splits or windows.
with in_reach as (
    select
        measurements.*,
        stays.end_seconds,
        stays.stay_id is not null as is_known_stay
    from {{ ref('input_measurements') }} as measurements
    left join {{ ref('input_stays') }} as stays on measurements.stay_id = stays.stay_id
    where
        coalesce(measurements.measured_seconds, 0) >= -{{ days_before }} * 86400
        and (
            measurements.measured_seconds < greatest(stays.end_seconds, stays.hospital_end_seconds)
            or measurements.measured_seconds < {{ until_hour * 3600 }}
        ) is not false
)

{{ as_readings('in_reach', units=ref('int_measurement_units')) }}
