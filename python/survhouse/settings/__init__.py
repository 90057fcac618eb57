"""What a user can set, declared once, and the dbt project that it applies to."""
