survhouse:
  target: mimiciv
  outputs:
    mimiciv: &duckdb
      type: duckdb
      path: mimiciv.duckdb # the plugin places it in $SURVHOUSE_HOME, by default ./warehouse
      schema: "{{ var('study', 'main') }}"
      threads: 3 # raw files are read side by side, since one gzip stream cannot keep two cores busy
      plugins:
        - module: dbt_survhouse.duckdb_plugin
    eicu:
      <<: *duckdb
      path: eicu.duckdb
    mcmed:
      <<: *duckdb
      path: mcmed.duckdb
    custom:
      <<: *duckdb
      path: custom.duckdb
    meds:
      <<: *duckdb
      path: meds.duckdb
    # Local mode. For a cluster, copy this target to a profiles.yml of your own: see docs/spark.md.
    spark:
      type: spark
      method: session
      host: localhost # required, and unused in a session
      schema: "survhouse_{{ env_var('SURVHOUSE_DATASET', 'spark') }}{{ '_' ~ var('study', 'main') if var('study', 'main') != 'main' }}"
      threads: 3
      server_side_parameters:
        spark.master: "local[{{ env_var('SURVHOUSE_THREADS', '*') }}]"
        spark.driver.memory: "{{ env_var('SURVHOUSE_SPARK_MEMORY', '4g') }}"
        spark.driver.host: 127.0.0.1
        spark.driver.bindAddress: 127.0.0.1
        spark.ui.enabled: "false"
        spark.log.level: "OFF" # a failed task's log may quote a row
        spark.sql.shuffle.partitions: "16"
        # No metastore: the tables are folders of Parquet files, which each build overwrites.
        spark.sql.catalogImplementation: in-memory
        spark.sql.warehouse.dir: "{{ env_var('SURVHOUSE_HOME', 'warehouse') }}/spark"
        spark.local.dir: "{{ env_var('SURVHOUSE_HOME', 'warehouse') }}/spark/scratch"
        spark.hadoop.fs.permissions.umask-mode: "077"
