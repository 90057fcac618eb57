{{ config(materialized='ephemeral') }}

{{ no_rows() }}
