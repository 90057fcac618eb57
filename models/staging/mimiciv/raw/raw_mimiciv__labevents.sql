{{ config(materialized='raw_table') }}

-- `value` may be masked as ___ while `valuenum` is intact. A bounded result has neither, and opens the comment.
select
    subject_id,
    specimen_id,
    itemid,
    charttime,
    storetime,
    valueuom,
    coalesce(valuenum, {{ bounded_number('value') }}, {{ bounded_number('comments') }}) as valuenum,
    {{ says_arterial('value') }} as is_arterial
from {{ source('mimiciv', 'labevents') }}
where {{ is_wanted('itemid', 'labevents') }}
