command -v java >/dev/null || .ci/apt-install openjdk-17-jre-headless
command -v ps >/dev/null || .ci/apt-install procps  # Spark's launcher calls it
pip install -q 'pyspark[connect]==4.3.*'
