"""The real YAML language server, driven over LSP as an editor drives it."""

import json
import queue
import shutil
import subprocess
import threading
from contextlib import contextmanager
from itertools import count

from .tools import TOOLS, require

NPM = TOOLS / "editor/node_modules"
_SERVER = NPM / "yaml-language-server/bin/yaml-language-server"
_OFFLINE = {"schemaStore": {"enable": False}, "kubernetesCRDStore": {"enable": False}}


@contextmanager
def editor_on(folder, schemas):
    """An editor with `folder` open, and `schemas` as its `yaml.schemas` setting."""
    node = require(_SERVER.exists() and shutil.which("node"), "yaml-language-server")
    with subprocess.Popen([node, _SERVER, "--stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Editor(process, folder, schemas)
        finally:
            process.kill()


class Editor:
    def __init__(self, process, folder, schemas):
        self.folder, self._process, self._ids, self._inbox = folder, process, count(), queue.Queue()
        # The server sends telemetry only to its client, and this one drops it.
        self._settings = {"yaml": {**_OFFLINE, "validate": True, "hover": True, "completion": True, "schemas": schemas}}
        threading.Thread(target=self._read, daemon=True).start()
        workspace = {"rootUri": folder.as_uri(), "workspaceFolders": [{"uri": folder.as_uri(), "name": folder.name}]}
        self._ask(
            "initialize", {"processId": None, "capabilities": {"workspace": {"configuration": True}}, **workspace}
        )
        self._send(method="initialized", params={})
        self._wait(lambda message: message.get("method") == "workspace/configuration")

    def problems(self, files):
        """For each path, (line, message) of what the editor underlines in that text."""
        waiting, found = {self._open(path, text): path for path, text in files.items()}, {}
        while waiting:
            published = self._wait(
                lambda m: m.get("method") == "textDocument/publishDiagnostics" and m["params"]["uri"] in waiting
            )["params"]
            problems = [(d["range"]["start"]["line"] + 1, d["message"]) for d in published["diagnostics"]]
            found[waiting.pop(published["uri"])] = sorted(problems)
        for path in files:
            self._close(path)
        return found

    def completions(self, path, text):
        """What is offered at the `|` in the text, by label."""
        return {item["label"]: item for item in self._at_cursor("completion", path, text)["items"]}

    def hover(self, path, text):
        return self._at_cursor("hover", path, text)["contents"]["value"]

    def _at_cursor(self, method, path, text):
        above = text.partition("|")[0].split("\n")
        uri = self._open(path, text.replace("|", "", 1))
        position = {"line": len(above) - 1, "character": len(above[-1])}
        result = self._ask(f"textDocument/{method}", {"textDocument": {"uri": uri}, "position": position})
        self._close(path)
        return result

    def _open(self, path, text):
        uri = (self.folder / path).as_uri()
        document = {"uri": uri, "languageId": "yaml", "version": next(self._ids), "text": text}
        self._send(method="textDocument/didOpen", params={"textDocument": document})
        return uri

    def _close(self, path):
        uri = (self.folder / path).as_uri()
        self._send(method="textDocument/didClose", params={"textDocument": {"uri": uri}})
        # Closing publishes an empty list, which must not be taken for the next text's verdict.
        self._ask("textDocument/foldingRange", {"textDocument": {"uri": uri}})

    def _ask(self, method, params):
        number = next(self._ids)
        self._send(id=number, method=method, params=params)
        return self._wait(lambda message: message.get("id") == number and "method" not in message)["result"]

    def _wait(self, is_wanted):
        while True:
            message = self._inbox.get(timeout=60)
            if "id" in message and "method" in message:
                sections = (message.get("params") or {}).get("items", ())
                self._send(id=message["id"], result=[self._settings.get(item["section"], {}) for item in sections])
            if is_wanted(message):
                return message

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._process.stdin.flush()

    def _read(self):
        stream = self._process.stdout
        while not stream.closed and (header := stream.readline()):
            stream.readline()
            self._inbox.put(json.loads(stream.read(int(header.split(b":")[1]))))
