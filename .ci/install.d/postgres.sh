.ci/apt-install postgresql
