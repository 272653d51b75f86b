.ci/apt-install mariadb-server
