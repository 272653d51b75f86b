# Trino's server from conda-forge, and its Python driver. The server is Java, so one build serves every processor.
command -v java >/dev/null || .ci/apt-install openjdk-17-jre-headless
pip install -q trino
if [ ! -d "$SQLASSAY_TOOLS/trino/opt/trino-server/lib" ]; then
  micromamba create -y --no-deps --platform linux-64 -p "$SQLASSAY_TOOLS/trino" -c conda-forge trino-server=434
fi
