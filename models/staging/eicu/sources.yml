sources:
  - name: eicu
    description: eICU Collaborative Research Database 2.0. Offsets are minutes from unit admission.
    schema: "{{ target.schema }}_files"
    config:
      enabled: "{{ target.name == 'eicu' }}"
      meta:
        settings:
          split_by: {choices: [person, hospital]}
          icd: {default: false, choices: [false]}
          radiology: {choices: [false]}
          charting: {type: boolean, default: true}
        presets:
          survbench:
            outcome: survbench
            require_at_risk: false
            min_stay_hours: 24
            max_age: 89
            unmapped_features: true
            charting: false
    tables:
      - name: patient
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: patienthealthsystemstayid, data_type: bigint}
          - {name: uniquepid, data_type: varchar}
          - {name: gender, data_type: varchar}
          - {name: age, data_type: varchar}
          - {name: ethnicity, data_type: varchar}
          - {name: hospitalid, data_type: integer}
          - {name: admissionheight, data_type: double}
          - {name: admissionweight, data_type: double}
          - {name: hospitaladmitoffset, data_type: bigint}
          - {name: hospitaldischargeyear, data_type: integer}
          - {name: hospitaldischargeoffset, data_type: bigint}
          - {name: hospitaldischargestatus, data_type: varchar}
          - {name: unittype, data_type: varchar}
          - {name: unitstaytype, data_type: varchar}
          - {name: unitdischargeoffset, data_type: bigint}
          - {name: unitdischargelocation, data_type: varchar}
          - {name: unitdischargestatus, data_type: varchar}
      - name: lab
        config: &timeseries {meta: {needed_if: {timeseries: true}}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: labresultoffset, data_type: bigint}
          - {name: labname, data_type: varchar}
          - {name: labresult, data_type: double}
          - {name: labresulttext, data_type: varchar}
          - {name: labmeasurenamesystem, data_type: varchar}
          - {name: labmeasurenameinterface, data_type: varchar}
          - {name: labresultrevisedoffset, data_type: bigint}
      - name: vitalPeriodic
        config: *timeseries
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: observationoffset, data_type: bigint}
          - {name: temperature, data_type: double}
          - {name: sao2, data_type: double}
          - {name: heartrate, data_type: double}
          - {name: respiration, data_type: double}
          - {name: cvp, data_type: double}
          - {name: etco2, data_type: double}
          - {name: systemicsystolic, data_type: double}
          - {name: systemicdiastolic, data_type: double}
          - {name: systemicmean, data_type: double}
          - {name: pasystolic, data_type: double}
          - {name: padiastolic, data_type: double}
          - {name: pamean, data_type: double}
          - {name: st1, data_type: double}
          - {name: st2, data_type: double}
          - {name: st3, data_type: double}
          - {name: icp, data_type: double}
      - name: vitalAperiodic
        config: *timeseries
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: observationoffset, data_type: bigint}
          - {name: noninvasivesystolic, data_type: double}
          - {name: noninvasivediastolic, data_type: double}
          - {name: noninvasivemean, data_type: double}
          - {name: paop, data_type: double}
          - {name: cardiacoutput, data_type: double}
          - {name: cardiacinput, data_type: double}
          - {name: svr, data_type: double}
          - {name: svri, data_type: double}
          - {name: pvr, data_type: double}
          - {name: pvri, data_type: double}
      - name: nurseCharting
        config: &charting {meta: {needed_if: {timeseries: true}, unless: {charting: false}, optional: true}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: nursingchartoffset, data_type: bigint}
          - {name: nursingchartentryoffset, data_type: bigint}
          - {name: nursingchartcelltypevallabel, data_type: varchar}
          - {name: nursingchartcelltypevalname, data_type: varchar}
          - {name: nursingchartvalue, data_type: varchar}
      - name: physicalExam
        config: *charting
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: physicalexamoffset, data_type: bigint}
          - {name: physicalexampath, data_type: varchar}
          - {name: physicalexamtext, data_type: varchar}
      - name: respiratoryCharting
        config: *charting
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: respchartoffset, data_type: bigint}
          - {name: respchartentryoffset, data_type: bigint}
          - {name: respchartvaluelabel, data_type: varchar}
          - {name: respchartvalue, data_type: varchar}
      - name: infusionDrug
        config:
          meta:
            needed_for: [
              vasopressor, norepinephrine_rate, epinephrine_rate, phenylephrine_rate, dopamine_rate, dobutamine_rate,
              vasopressin_rate, sedated,
            ]
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: infusionoffset, data_type: bigint}
          - {name: drugname, data_type: varchar}
          - {name: drugrate, data_type: varchar}
          - {name: patientweight, data_type: varchar}
      - name: medication
        config: {meta: {needed_for: [antibiotic]}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: drugorderoffset, data_type: bigint}
          - {name: drugstartoffset, data_type: bigint}
          - {name: drugstopoffset, data_type: bigint}
          - {name: drugname, data_type: varchar}
          - {name: drughiclseqno, data_type: varchar}
          - {name: routeadmin, data_type: varchar}
      - name: intakeOutput
        config: {meta: {needed_for: [fluids, urine_output, renal_replacement]}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: intakeoutputoffset, data_type: bigint}
          - {name: intakeoutputentryoffset, data_type: bigint}
          - {name: cellpath, data_type: varchar}
          - {name: cellvaluenumeric, data_type: double}
      - name: treatment
        config: {meta: {needed_for: [vasopressor, ventilated, noninvasive_ventilation, tracheostomy, renal_replacement, chronic_dialysis]}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: treatmentoffset, data_type: bigint}
          - {name: treatmentstring, data_type: varchar}
      - name: carePlanGeneral
        config: {meta: {needed_for: [ventilated, noninvasive_ventilation, tracheostomy]}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: cplitemoffset, data_type: bigint}
          - {name: cplgroup, data_type: varchar}
          - {name: cplitemvalue, data_type: varchar}
      - name: respiratoryCare
        config: {meta: {needed_for: [ventilated, noninvasive_ventilation, tracheostomy]}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: respcarestatusoffset, data_type: bigint}
          - {name: airwaytype, data_type: varchar}
      - name: pastHistory
        config: {meta: {needed_for: [history, chronic_dialysis]}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: pasthistoryoffset, data_type: bigint}
          - {name: pasthistoryenteredoffset, data_type: bigint}
          - {name: pasthistorypath, data_type: varchar}
      - name: admissionDx
        config: {meta: {needed_for: [scheduled_surgery, unscheduled_surgery]}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: admitdxenteredoffset, data_type: bigint}
          - {name: admitdxpath, data_type: varchar}
      - name: apachePatientResult
        config: {meta: {needed_if: {scores: true}, optional: true}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: apacheversion, data_type: varchar}
          - {name: apachescore, data_type: double}
          - {name: predictedhospitalmortality, data_type: double}
