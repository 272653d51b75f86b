# yaml-language-server: $schema=../../schemas/jobs.schema.json
- job:
    step: gold
    topic: fleet
    item: vans
    options: { mode: complete }
    check_options: { post_run: true, min_rows: 1 }
    checks:
      - not_null: [depot]

- job:
    step: gold
    topic: fleet
    item: depots
    options: { mode: memory }
