# The YAML language server, and SARIF's schema from Microsoft's SDK.
command -v npm >/dev/null || .ci/apt-install nodejs npm
npm install --prefix "$SQLASSAY_TOOLS/editor" --no-package-lock --no-audit --no-fund --ignore-scripts \
  yaml-language-server@1.25.0 @microsoft/jest-sarif@1.0.0-beta.0
