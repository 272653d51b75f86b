# Stand-ins for Snowflake and BigQuery. Each has its own environment, since fakesnow pins other versions of ours.
install_once() {
  local folder="$SQLASSAY_TOOLS/$1"
  shift
  [ -e "$folder/installed" ] && return
  python3 -m venv --clear "$folder"
  "$folder/bin/python" -m pip install -q "$@"
}

install_once fakesnow fakesnow==0.12.1 snowflake-cli==3.30.0
touch "$SQLASSAY_TOOLS/fakesnow/installed"

install_once zetasql zetasql==0.1.5
# Compile its WebAssembly once, and not for every script.
[ -e "$SQLASSAY_TOOLS/zetasql/installed" ] || "$SQLASSAY_TOOLS/zetasql/bin/python" - <<'END'
import pathlib, sys, wasmtime, zetasql.wasi

config = wasmtime.Config()
config.shared_memory = True
module = wasmtime.Module.from_file(wasmtime.Engine(config), zetasql.wasi.get_wasm_path())
pathlib.Path(sys.prefix, "compiled").write_bytes(module.serialize())
END
touch "$SQLASSAY_TOOLS/zetasql/installed"
