{{ config(materialized='cached_table') }}

{% set causes = setting('causes') or {} %}
{% set is_complete = setting('timeseries') or not setting('has_measurements') %}

-- No rows: it stops the build if a setting names what the files do not have. The reader has checked the columns' names.
-- An extract may honestly lack one of several causes. Once `causes` is given, a mistyped value of it or of
-- `censored_values` leaves the true one unlisted, which is an error of its own.
with given as (
    select *
    from (
        values
        (null, null, null)
        {% for name in setting('feature_names') or {} if is_complete %}
            , ('feature_names', 'column or feature', {{ quoted(plain_name(name)) }})
        {% endfor %}
        {% for name in setting('measurement_columns') or [] if is_complete %}
            , ('measurement_columns', 'column or feature', {{ quoted(plain_name(name)) }})
        {% endfor %}
        {% for value in setting('censored_values') or [] if not causes and value != '0' %}
            , ('censored_values', 'value of event', {{ event_key(quoted(value)) }})
        {% endfor %}
    ) as listed (setting, kind, name)
    where setting is not null
),

present as (
    select
        'value of event' as kind,
        {{ event_key('event') }} as name
    from {{ ref('raw_custom__stays') }}
    {% for table in ['stays', 'measurements'] %}
        union
        select
            'column or feature' as kind,
            regexp_replace(name, '^(number|category|left_out):', '') as name
        from pragma_table_info({{ quoted(ref('raw_custom__' ~ table)) }})
    {% endfor %}
    union
    select
        'column or feature' as kind,
        feature as name
    from {{ ref('raw_custom__measurements') }}
)

select setting from given
left join present using (kind, name)
where
    case
        when present.name is null
            then {{ fail("'Setting ' || setting || ' names ' || name || ', but the files have no such ' || kind "
                ~ "|| '. Correct it, or remove it.'") }}
    end
