# A failing check keeps a pipeline's rows out of its sinks.
gate: true
