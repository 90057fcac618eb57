{% set message -%}
    'The cohort is empty. Stays excluded, by reason: ' || coalesce(reasons, 'the raw files hold none')
    || '. Relax the setting behind that reason, or check the raw files.'
{%- endset %}

with summary as (
    select
        {{ listed("case when excluded > 0 then reason || ' ' || excluded end") }} as reasons
    from {{ ref('attrition') }}
    where landmark_hours in (select min(landmark_hours) from {{ ref('attrition') }})
)

select * from summary
where
    case
        when not exists (select 1 from {{ ref('cohort') }})
            then {{ fail(message) }}
    end
