# yaml-language-server: $schema=.sqlassay/sqlassay.schema.json
# A failing check keeps a pipeline's rows out of its sinks.
gate: true
