{{ config(materialized='ephemeral') }}

-- One row per stay and chronic condition that a diagnosis known on arrival shows. `history` says that there was any.
with known as (
    select distinct stay_id, code from {{ ref('input_diagnoses') }}
    where known_seconds <= 0 and {{ 'history' in setting('concepts') }}
),

meanings as (
    select distinct codes.code, conditions.condition
    from (select distinct code from known) as codes
    inner join {{ seed_rows('condition_codes', ['condition', 'icd_version']) }} as conditions
        on regexp_extract(
            replace(codes.code, '.', ''), '^(' || conditions.icd_version || ':)?(' || conditions.pattern || ')', 0
        ) != ''
)

select stay_id, condition from known
inner join meanings using (code)
union
select stay_id, 'history' as condition from known
