# What the tests of the pull-request recipes need: git, pre-commit, Mermaid's parser and actionlint.
.ci/apt-install git
command -v npm >/dev/null || .ci/apt-install npm

if [ ! -x "$SQLASSAY_TOOLS/pre-commit/bin/pre-commit" ]; then
  python3 -m venv "$SQLASSAY_TOOLS/pre-commit"
  "$SQLASSAY_TOOLS/pre-commit/bin/pip" install -q pre-commit
fi

if [ ! -d "$SQLASSAY_TOOLS/mermaid/node_modules/mermaid" ]; then
  mkdir -p "$SQLASSAY_TOOLS/mermaid"
  npm install --silent --no-package-lock --prefix "$SQLASSAY_TOOLS/mermaid" mermaid@11 jsdom@22
fi

# Not every mirror of conda-forge has actionlint for Arm, so there its x86-64 build is emulated.
home="$SQLASSAY_TOOLS/actionlint"
if [ ! -x "$home/bin/actionlint" ]; then
  micromamba create -q -y -p "$home" --platform linux-64 --no-deps -c conda-forge actionlint
fi
emulator=""
if [ "$(uname -m)" != x86_64 ]; then
  .ci/apt-install qemu-user libc6-amd64-cross
  emulator="qemu-x86_64 -L /usr/x86_64-linux-gnu"
fi
printf '#!/bin/sh\nexec %s "%s" "$@"\n' "$emulator" "$home/bin/actionlint" >"$home/run"
chmod +x "$home/run"
