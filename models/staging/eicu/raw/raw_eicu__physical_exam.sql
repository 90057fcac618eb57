{{ config(materialized='raw_table') }}

-- Mapped findings only. A score's path ends in its value. The one time is that of the entry.
select
    patientunitstayid as stay_id,
    regexp_replace(physicalexampath, '^notes/Progress Notes/Physical Exam/Physical Exam/|/[0-9]+$', '', 'g') as code,
    physicalexamtext as text,
    physicalexamoffset * 60 as measured_seconds,
    physicalexamoffset * 60 as known_seconds
from {{ source('eicu', 'physicalExam') }}
where {{ is_mapped('code', 'physicalExam') }}
