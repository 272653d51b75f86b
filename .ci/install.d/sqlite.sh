.ci/apt-install sqlite3
