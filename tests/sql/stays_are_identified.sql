{% set repeated -%}
    'Duplicate stay ids: ' || repeated || ' rows repeat a stay. '
    || 'Look in {{ stay_files() }} for a repeated id or row, and keep one of each.'
{%- endset %}
{% set unnamed -%}
    '' || unnamed || ' stays have no stay id or no patient id. Fill them in, or remove those rows from {{ stay_files() }}.'
{%- endset %}

-- Everything joins on the stay and splits on the patient.
with counts as (
    select
        count(stay_id) - count(distinct stay_id) as repeated,
        count(case when stay_id is null or patient_id is null then 1 end) as unnamed
    from {{ ref('input_stays') }}
)

select * from counts
where
    case
        when repeated > 0
            then {{ fail(repeated) }}
        when unnamed > 0
            then {{ fail(unnamed) }}
    end
