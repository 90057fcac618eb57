# Spark starts from a ready input layer (macros/staging/layer.sql). `survhouse inputs` stores the data set's
# own settings in the layer. These are for a layer that a user made.
sources:
  - name: layer
    description: An input layer, as Parquet files or catalog tables. docs/spark.md describes it.
    config:
      meta:
        settings:
          max_horizon_hours: {default: null}
          outcome: {default: event}
          split_by: {choices: [person, hospital, year_group, files]}
    tables:
      - name: input_stays
