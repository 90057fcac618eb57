{{ config(materialized='ephemeral') }}

{{ no_rows() }}
{{ monitor_readings(ref('raw_eicu__vital_periodic'), 'vitalPeriodic') }}
{{ monitor_readings(ref('raw_eicu__vital_aperiodic'), 'vitalAperiodic') }}
