{{ config(materialized='ephemeral') }}

-- Triage has no time of its own, and counts as known on arrival. Acuity runs from 1, the most urgent, to 5.
{{ arrival_attributes(
    ref('stg_mcmed__visits'),
    'visits',
    {'sex': 'gender', 'race': 'race', 'ethnicity': 'ethnicity', 'means_of_arrival': 'means_of_arrival'},
    {
        'Triage_Temp': 'triage_temp', 'Triage_HR': 'triage_hr', 'Triage_RR': 'triage_rr', 'Triage_SpO2': 'triage_spo2',
        'Triage_SBP': 'triage_sbp', 'Triage_DBP': 'triage_dbp', 'triage_acuity': 'try_cast(triage_acuity[1] as integer)'
    }
) }}
