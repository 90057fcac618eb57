{{ config(materialized='cached_table', post_hook=make_hook_config('{{ survhouse.stop_at_faults() }}', on_spark())) }}

with causes_first as (
    select fault from {{ ref('int_input_faults') }}
    union all
    select fault from {{ ref('int_setting_faults') }}
    {% if target.name == 'meds' %}
        union all
        select fault from {{ ref('stg_meds__faults') }}
    {% endif %}
),

losses as (
    select * from {{ ref('int_value_losses') }}
    union all
    select * from {{ ref('int_duration_losses') }}
    union all
    select * from {{ ref('int_absences') }}
),

effects as (
    select
        'The cohort is empty. Stays excluded, by reason: '
        || coalesce({{ listed("case when excluded > 0 then reason || ' ' || excluded end") }}, 'the raw files hold none')
        || '. Relax the setting behind that reason, or check the raw files.' as fault
    from {{ ref('attrition') }}
    where landmark_hours = {{ setting('landmark_hours') | first }}
    having not exists (select 1 from {{ ref('cohort') }})
    union all
    select loss || ' ' || {{ way_to_accept('name') }} as fault
    from losses
    where not {{ is_accepted('name') }} and exists (select 1 from {{ ref('cohort') }})
)

select distinct fault from causes_first
union all
select fault from effects
where not exists (select 1 from causes_first)
