unit_tests:
  - name: values_are_judged_and_reduced_by_hour_measured_and_hour_known
    model: int_measurements_reduced
    given:
      - input: ref('int_codes')
        rows: [{source: s, code: c, feature: pulse, low: 10, high: 300}]
      - {input: ref('int_conversions'), rows: []}
      - {input: ref('int_measurement_units'), rows: []}
      - input: ref('input_stays')
        rows: [{stay_id: 1, end_seconds: 5000}, {stay_id: 2, end_seconds: 5000}]
      - input: ref('input_measurements')
        format: csv
        rows: |
          stay_id,source,code,value,measured_seconds,known_seconds,superseded_seconds
          1,s,c,300,0,,
          1,s,c,10,3599,,
          1,s,c,20,3599,,
          1,s,c,50,0,3600,7200
          1,s,c,60,-1,,
          1,s,c,70,4999,5000,
          1,s,c,80,5000,,
          2,s,c,9.99,0,,
          2,s,c,300.01,0,,
          2,s,c,50,,,
          3,s,c,50,0,,
    expect:
      format: csv
      rows: |
        stay_id,hour,known_hour,revised_hour,is_known_after_exit,verdict,total,lowest,highest,last_value,n_values
        1,0,1,,false,,330,10,300,20,3
        1,0,2,3,false,,50,50,50,50,1
        1,-1,0,,false,,60,60,60,60,1
        1,1,2,,true,,70,70,70,70,1
        2,0,1,,false,out_of_range,,,,,2
        2,,,,false,no_time,,,,,1
        3,0,1,,false,unknown_stay,,,,,1

  - name: a_total_needs_all_its_parts_at_one_second_and_follows_what_is_known
    model: int_totals
    given:
      - input: ref('concepts')
        rows: [{concept: a, part_of: sum}, {concept: b, part_of: sum}]
      - input: ref('int_measurements_reduced')
        format: csv
        rows: |
          stay_id,feature,hour,last_second,known_hour,is_known_after_exit,total,n_values
          1,a,0,0,1,false,1,1
          1,b,0,0,2,false,5,1
          1,a,0,0,4,false,3,1
          1,a,0,1,1,false,8,2
    expect:
      rows:
        - {feature: sum, known_hour: 2, revised_hour: 4, value: 6}
        - {feature: sum, known_hour: 4, revised_hour: null, value: 7}
