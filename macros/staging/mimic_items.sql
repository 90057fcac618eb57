{# What MIMIC-IV's items mean only together with their text, in its own files and in MEDS form. #}

{% macro says_intubated(text) -%}
    coalesce({{ text }} = 'No Response-ETT', false)
{%- endmacro %}


{% macro says_arterial(text) -%}
    coalesce({{ text }} = 'ART.', false)
{%- endmacro %}


{# An intubated patient is charted with a verbal score of 1. That is no score, but it gives the concept `intubated`. #}
{% macro with_intubation(rows, is_verbal) %}
    select * replace (coalesce(rejection, case when is_intubated then 'intubated' end) as rejection)
    from {{ rows }}
    union all by name
    select
        stay_id,
        'feature' as source,
        'intubated' as code,
        case when is_intubated then 1 when value is not null then 0 end as value,
        measured_seconds,
        known_seconds
    from {{ rows }}
    where {{ is_verbal }}
{% endmacro %}


{# Arterial and venous gases share item ids. Another item of the `specimen` says which it was, once that is known. #}
{% macro with_arterial_oxygen(rows, is_oxygen, is_specimen_type) %}
    select
        gases.* replace (greatest(gases.known_seconds, arterial.known_seconds) as known_seconds),
        case when gases.must_be_arterial and arterial.specimen is null then 'not_arterial' end as rejection
    from (select *, {{ is_oxygen }} as must_be_arterial from {{ rows }} where not {{ is_specimen_type }}) as gases
    left join (
        select stay_id, specimen, min(greatest(measured_seconds, known_seconds)) as known_seconds
        from {{ rows }}
        where {{ is_specimen_type }}
        group by stay_id, specimen
        having bool_and(is_arterial)
    ) as arterial
        on gases.stay_id = arterial.stay_id and (case when gases.must_be_arterial then gases.specimen end) = arterial.specimen
{% endmacro %}
