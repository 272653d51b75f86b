"""Which table a model, seed, snapshot or source is: from dbt's manifest, or else from the project's files."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import Any

from sqlglot.dialects.dialect import NormalizationStrategy

from ..names import Name, Table
from ..read.yaml_tree import Node
from ..sql.query import sql_dialect
from .adapters import adapter_for
from .outcome import NotConvertibleError
from .project import DbtProject, folders_of, mapping, merged
from .sql import Relation, name_of, parse_name
from .templating import Jinja, Renderer, configured
from .values import as_list, dbt_mapping, dbt_value

SECTIONS = ("models", "seeds", "snapshots")
_SNAPSHOT = re.compile(r"\{%-?\s*snapshot\s+(\w+)\s*-?%\}(.*?)\{%-?\s*endsnapshot", re.DOTALL)
_PYTHON_SETTING = re.compile(r"""\b(alias|schema|database)\s*=\s*["']([^"']*)["']""")


@dataclass
class _Definition:
    section: str
    folders: tuple[str, ...]
    config: Callable[[], dict[str, Any]] = field(default=dict)  # that in its own file


class Relations:
    def __init__(self, project: DbtProject, dialect: str, schema: str | None, jinja: Jinja) -> None:
        self._project, self._dialect, self._schema, self._notes = project, dialect, schema, jinja.notes
        self._renderer = Renderer(jinja, {})
        self._render = self._renderer.value
        self._known: dict[tuple[str, ...], Relation] = {}
        self.tags: dict[Table, list[Any]] = {}

    def ref(self, *names: str, v: Any = None, version: Any = None) -> Relation:
        name, wanted = str(names[-1]), v if version is None else version
        package = str(names[0]) if len(names) > 1 else self._project.name
        key = (package, name, str(self._latest_version(name) if wanted is None else wanted))
        if key not in self._known:
            listed = self._in_manifest.get(("ref", name), [])
            listed = [node for node in listed if node.get("package_name") == package] or (
                listed if not names[1:] else []
            )
            for node in listed:
                if str(node.get("version")) == (str(node.get("latest_version")) if key[2] == "None" else key[2]):
                    if mapping(node.get("config")).get("enabled") is False:
                        self._name_the_cause(self._config_of(name, key[2]).get("enabled"), name)
                    return self._remember(key, *self._from_manifest(node, name))
            return self._remember(key, *self._model(name, None if key[2] == "None" else key[2]))
        return self._known[key]

    def _name_the_cause(self, enabled: Any, label: str) -> None:
        """The manifest says only that a model is disabled, and its files may say by which variable."""
        if self._lenient(enabled) is not None:
            self._renderer.refuse_disabled(enabled, f"'{label}'")

    def is_contracted(self, name: str, version: str | None) -> bool:
        for node in self._in_manifest.get(("ref", name), []):
            if str(node.get("version")) == str(version) and node.get("package_name") == self._project.name:
                return mapping(mapping(node.get("config")).get("contract")).get("enforced") is True
        contract = mapping(self._setting(self._config_of(name, version), "contract", name))
        return str(contract.get("enforced")).lower() == "true"

    def source(self, source: str, table: str) -> Relation:
        key = (str(source), str(table))
        if key not in self._known:
            listed = self._in_manifest.get(("source", *key))
            return self._remember(
                key, *(self._from_manifest(listed[0], ".".join(key)) if listed else self._source(key))
            )
        return self._known[key]

    def _remember(self, key: tuple[str, ...], parts: list[Name], tags: Any) -> Relation:
        self._known[key] = relation = Relation.of(Table(tuple(parts)), self._dialect)
        self.tags.setdefault(relation.table, []).extend(as_list(tags))
        return relation

    @cached_property
    def _in_manifest(self) -> dict[tuple[str, ...], list[dict[str, Any]]]:
        """Enabled nodes come first."""
        manifest, found = self._project.manifest, dict[tuple[str, ...], list[dict[str, Any]]]()
        disabled = [node for nodes in mapping(manifest.get("disabled")).values() for node in as_list(nodes)]
        enabled = [node for section in ("nodes", "sources") for node in mapping(manifest.get(section)).values()]
        for node in map(mapping, enabled + disabled):
            if node.get("resource_type") == "source":
                found.setdefault(("source", str(node.get("source_name")), str(node.get("name"))), []).append(node)
            elif f"{node.get('resource_type')}s" in SECTIONS:
                found.setdefault(("ref", str(node.get("name"))), []).append(node)
        return found

    @cached_property
    def _target_database(self) -> Any:
        nodes = map(mapping, self._project.manifest["nodes"].values())
        plain = (node for node in nodes if not {"database", "target_database"} & _set_keys(node.get("config")))
        return next(plain, {}).get("database")

    def _from_manifest(self, node: dict[str, Any], label: str) -> tuple[list[Name], Any]:
        self._refuse_absent(mapping(node.get("config")), label)
        written = [
            node.get("database"),
            node.get("schema"),
            node.get("identifier") or node.get("alias") or node["name"],
        ]
        parts = [self._name(str(part), {}, "") for part in written if part]
        if relation := str(node.get("relation_name") or ""):
            if not all(part.text in relation for part in parts[-1:]) or re.search(r"^'|\)$", relation):
                raise NotConvertibleError(f"'{label}' is an external location, and not a table")
            parts = list(parse_name(relation, self._dialect)) or parts
        # Without the target's own database, the checks also run on a copy of it.
        return parts[1:] if len(parts) == 3 and written[0] == self._target_database else parts, node.get("tags")

    def _refuse_absent(self, config: dict[str, Any], label: str) -> None:
        self._setting(config, "enabled", label)
        self._renderer.refuse_disabled(config.get("enabled"), f"'{label}'")
        # An expression here chooses between kinds of table far more often than it makes one ephemeral.
        if self._lenient(config.get("materialized")) == "ephemeral":
            raise NotConvertibleError(f"'{label}' is ephemeral, so there is no table to check")

    def _setting(self, config: dict[str, Any], key: str, label: str) -> Any:
        try:
            return self._render(config.get(key))
        except NotConvertibleError as error:
            problem = f"the '{key}' of '{label}' is unknown: {str(error).rstrip('.')}"
            raise NotConvertibleError(f"{problem}. Run 'dbt parse' first.") from None

    def _lenient(self, value: Any) -> Any:
        try:
            return self._render(value)
        except NotConvertibleError:
            return None

    def _qualifier(self, config: dict[str, Any], *keys: str) -> str | None:
        """A schema or database. One that only dbt can work out is left to the connection."""
        key = next((key for key in keys if config.get(key)), keys[0])
        try:
            value = self._render(config.get(key))
        except NotConvertibleError as error:
            self._note(f"Some tables are written without their {keys[0]}: {str(error).rstrip('.')}.")
            return None
        return str(value).strip() if value else None

    def _note(self, text: str) -> None:
        self._notes[text] = None

    def _name(self, text: str, quoting: dict[str, Any], part: str) -> Name:
        # dbt quotes names by default, but not where they fold to upper case.
        by_default = sql_dialect(self._dialect).normalization_strategy != NormalizationStrategy.UPPERCASE
        return name_of(text, bool(quoting.get(part, by_default)), self._dialect)

    def _parts(self, database: str | None, schema: str | None, name: str, quoting: dict[str, Any]) -> list[Name]:
        named = {"database": schema and database, "schema": schema, "identifier": name}
        return [self._name(text, quoting, part) for part, text in named.items() if text]

    @cached_property
    def _patches(self) -> dict[str, tuple[str, Node]]:
        return {
            self.name_in(entry): (section, entry)
            for document in self._project.properties
            for section in SECTIONS
            for entry in document.section(section).each()
        }

    def name_in(self, entry: Node) -> str:
        return str(self._lenient(entry.text_of("name")) or entry.text_of("name") or "")

    def _versions(self, name: str) -> dict[str, Node]:
        entry = self._patches[name][1] if name in self._patches else Node.empty()
        return {version.text_of("v") or "": version for version in entry.section("versions").each()}

    def _latest_version(self, name: str) -> str | None:
        if not (versions := self._versions(name)):
            return None
        numeric = all(re.fullmatch(r"[0-9]+(\.[0-9]+)?", version) for version in versions)
        return self._patches[name][1].text_of("latest_version") or (
            max(versions, key=float) if numeric else max(versions)
        )

    @cached_property
    def _definitions(self) -> dict[str, _Definition]:
        return dict(self._defined())

    def _defined(self) -> Iterator[tuple[str, _Definition]]:
        project = self._project
        for path, folders in project.find("seeds", ".csv"):
            yield PurePosixPath(path).stem, _Definition("seeds", folders)
        for path, folders in project.find("models", ".sql", ".py"):
            yield PurePosixPath(path).stem, _Definition("models", folders, partial(self._config_in, path))
        for path, folders in project.find("snapshots", ".sql"):
            for name, body in _SNAPSHOT.findall(file.text if (file := project.text(path)) else ""):
                yield name, _Definition("snapshots", (*folders, PurePosixPath(path).stem), partial(configured, body))
        for name, (section, entry) in self._patches.items():
            if section == "snapshots" and entry.get("relation"):
                yield name, _Definition(section, folders_of(entry))

    def _config_in(self, path: str) -> dict[str, Any]:
        text = file.text if (file := self._project.text(path)) else ""
        if not path.endswith(".py"):
            return configured(text)
        return dict(_PYTHON_SETTING.findall("".join(re.findall(r"dbt\.config\(([^)]*)", text))))

    def _definition_of(self, name: str, version: str | None) -> _Definition | None:
        defined_in = self._versions(name).get(version or "", Node.empty()).text_of("defined_in")
        return self._definitions.get(defined_in or f"{name}_v{version}") or self._definitions.get(name)

    def _config_of(self, name: str, version: str | None) -> dict[str, Any]:
        section, entry = self._patches.get(name, ("models", Node.empty()))
        definition = self._definition_of(name, version) or _Definition(section, folders_of(entry))
        return merged(
            self._project.config(definition.section, (*definition.folders, name, f"v{version}")),
            dbt_mapping(entry.get("config")),
            dbt_mapping(self._versions(name).get(version or "", Node.empty()).get("config")),
            definition.config(),
        )

    def _model(self, name: str, version: str | None) -> tuple[list[Name], Any]:
        usual = f"{name}_v{version}" if version else name
        if not self._definition_of(name, version) and self._project.is_whole:
            self._note(f"No file of the project defines '{name}'. It is taken for a table of that name.")
        elif self._project.manifest:
            self._note(f"The manifest lacks '{name}', so its table's name comes from the files. Run 'dbt parse'.")
        config = self._config_of(name, version)
        self._refuse_absent(config, name)
        alias = str(self._setting(config, "alias", name) or usual.replace(".", "_")).strip()
        database = self._qualifier(config, "database", "target_database")
        quoting = mapping(self._project.settings.get("quoting"))
        return self._parts(database, self._schema_of(config), alias, quoting), self._tags(config)

    def _tags(self, config: dict[str, Any]) -> list[Any]:
        return [tag for value in config["tags"] for tag in as_list(self._lenient(value))]

    def _schema_of(self, config: dict[str, Any]) -> str | None:
        if config.get("target_schema"):
            return self._qualifier(config, "target_schema")
        if not (custom := self._qualifier(config, "schema")):
            return self._schema
        if path := self._project.macros.get("generate_schema_name"):
            self._note(f"{path} names schemas in its own way, which only dbt can run. Each 'schema' is taken as it is.")
            return custom
        target = self._schema or adapter_for(self._dialect).usual_schema
        if not self._schema:
            self._note(
                f"dbt puts the target's schema before a custom one, and {target or 'none'} is assumed. See --schema."
            )
        return f"{target}_{custom}" if target else custom

    @cached_property
    def _sources(self) -> dict[tuple[str, ...], tuple[Node, Node]]:
        return {
            (self.name_in(source), self.name_in(table)): (source, table)
            for document in self._project.properties
            for source in document.section("sources").each()
            for table in source.section("tables").each()
        }

    def _source(self, key: tuple[str, str]) -> tuple[list[Name], Any]:
        label = ".".join(key)
        if key not in self._sources:
            self._note(f"No file declares the source '{label}'. It is taken for a table of that name.")
        source, table = self._sources.get(key, (Node.empty(), Node.empty()))
        levels = [own_settings(entry) for entry in (source, table)]
        config = merged(self._project.config("sources", (*folders_of(source), *key)), *levels)
        self._refuse_absent(config, label)
        if any("external_location" in level | mapping(level.get("meta")) for level in levels):
            raise NotConvertibleError(f"'{label}' is an external location, and not a table")
        names = {"schema": key[0], "identifier": key[1]} | {k: v for k, v in config.items() if v}
        quoting = mapping(levels[0].get("quoting")) | mapping(levels[1].get("quoting"))
        identifier = str(self._setting(names, "identifier", label))
        parts = self._parts(self._qualifier(names, "database"), self._qualifier(names, "schema"), identifier, quoting)
        return parts, self._tags(config)


def own_settings(entry: Node) -> dict[str, Any]:
    """Of a source or one of its tables, where dbt takes a setting at the top or under `config`."""
    top = {key: dbt_value(node) for key, node in entry.fields.items() if key not in ("tables", "columns")}
    return merged(top, mapping(top.get("config")))


def _set_keys(config: Any) -> set[str]:
    return {key for key, value in mapping(config).items() if value}
