# Microsoft's T-SQL parser, from the wheel of Microsoft's own mssql-cli. The library suits any processor.
.ci/apt-install mono-devel
folder="$SQLASSAY_TOOLS/scriptdom"
library=Microsoft.SqlServer.TransactSql.ScriptDom.dll
if [ ! -f "$folder/$library" ]; then
  work="$(mktemp -d)"
  python -m pip download -q --no-deps --only-binary :all: --platform manylinux1_x86_64 -d "$work" mssql-cli==1.0.0
  python -m zipfile -e "$work"/mssql_cli-*.whl "$work"
  mkdir -p "$folder"
  mv "$work/mssqlcli/mssqltoolsservice/bin/$library" "$folder/"
  rm -r "$work"
fi
