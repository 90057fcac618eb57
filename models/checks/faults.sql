{{ config(materialized='cached_table', post_hook=after_commit('{{ survhouse.stop_at_faults() }}')) }}

with causes_first as (
    select fault from {{ ref('int_input_faults') }}
    union all
    select fault from {{ ref('int_setting_faults') }}
),

effects as (
    select
        'The cohort is empty. Stays excluded, by reason: '
        || coalesce({{ listed("case when excluded > 0 then reason || ' ' || excluded end") }}, 'the raw files hold none')
        || '. Relax the setting behind that reason, or check the raw files.' as fault
    from {{ ref('attrition') }}
    where landmark_hours = {{ setting('landmark_hours') | first }}
    having not exists (select 1 from {{ ref('cohort') }})
)

select distinct fault from causes_first
union all
select fault from effects
where not exists (select 1 from causes_first)
