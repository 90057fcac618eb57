# The SUPPORT study's 9,105 inpatients (Vanderbilt University Department of Biostatistics, hbiostat.org/data):
# on day 3, will the patient die in hospital or be discharged, and when?
#
#   survhouse run custom --raw FOLDER --config examples/support2.yml --out tensors/support2

files: {stays: support2.csv}
columns: {stay_id: sno, duration_hours: slos, event: hospdead}
time_unit: days
causes: {1: death in hospital, 0: discharged alive}

landmark_hours: 72
max_horizon_hours: 1440 # 60 days
min_age: none

# What is known by day 3. The file's other columns are outcomes, later facts or other models' scores.
static_columns: [
  age, sex, race, edu, income, dzgroup, dzclass, num.co, scoma, hday, diabetes, dementia, ca,
  meanbp, wblc, hrt, resp, temp, pafi, alb, bili, crea, sod, ph, glucose, bun, urine, adlp, adls, adlsc,
]
