survhouse:
  target: mimiciv
  outputs:
    mimiciv: &duckdb
      type: duckdb
      path: "{{ env_var('SURVHOUSE_HOME', 'warehouse') }}/mimiciv.duckdb"
      threads: 3 # raw files are read side by side, since one gzip stream cannot keep two cores busy
      plugins:
        - module: survhouse.warehouse.plugin
          alias: raw_files
    eicu:
      <<: *duckdb
      path: "{{ env_var('SURVHOUSE_HOME', 'warehouse') }}/eicu.duckdb"
    mcmed:
      <<: *duckdb
      path: "{{ env_var('SURVHOUSE_HOME', 'warehouse') }}/mcmed.duckdb"
    custom:
      <<: *duckdb
      path: "{{ env_var('SURVHOUSE_HOME', 'warehouse') }}/custom.duckdb"
    meds:
      <<: *duckdb
      path: "{{ env_var('SURVHOUSE_HOME', 'warehouse') }}/meds.duckdb"
