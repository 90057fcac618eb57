{{ config(materialized='ephemeral') }}

{{ seeded_outcomes() }}
