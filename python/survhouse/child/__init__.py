"""The process in which `survhouse run` runs dbt, since dbt holds the warehouse's lock until it exits."""
