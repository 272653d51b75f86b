# Apart from the project's environment, so that its many pins constrain no driver.
[ -d "$SQLASSAY_TOOLS/dagster/dagster" ] || pip install -q --upgrade --target "$SQLASSAY_TOOLS/dagster" dagster
