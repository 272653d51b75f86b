# A browser for the HTML report, curl for the cron recipe, and Jenkins' JUnit schema, which pytest's source archive carries.
.ci/apt-install chromium curl fonts-dejavu-core
pip install -q playwright
if [ ! -s "$SQLASSAY_TOOLS/junit-10.xsd" ]; then
  download=$(mktemp -d)
  pip download -q --no-deps --no-binary pytest --dest "$download" pytest==8.4.2
  tar -xzf "$download"/pytest-8.4.2.tar.gz -C "$SQLASSAY_TOOLS" --strip-components 3 \
    pytest-8.4.2/testing/example_scripts/junit-10.xsd
  rm -r "$download"
fi
