# Runs from a copy in <site>/.work/dbt, which is why every path here is relative.
name: quayline
profile: quayline
config-version: 2

flags:
  send_anonymous_usage_stats: false
  use_colors: false
  log_level_file: info

models:
  quayline:
    +materialized: table
    staging:
      +schema: staging
    intermediate:
      +schema: intermediate
    features:
      +schema: features
      +materialized: external
    marts:
      +schema: marts
      +persist_docs: {relation: true, columns: true}
