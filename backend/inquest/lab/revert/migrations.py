"""A migration that has run cannot be edited away. Its effect is undone by a new one."""

import ast
import hashlib
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from inquest.lab.trees import Trees

_MIGRATION = re.compile(
    r"(?i)(?:^|/)(?:migrations?|migrate|alembic/versions)/(?:.*/)?(?!env\.py|__init__)[^/]+\.(?:py|sql|rb|js|ts)$"
)
_SQL_OBJECT = (
    r"""(?:unique\s+)?(index|view|trigger)\s+(?:concurrently\s+)?(?:if\s+(?:not\s+)?exists\s+)?["`]?([\w.]+)"""
)
_DJANGO_OPPOSITES = {
    "RemoveIndex": ("AddIndex",),
    "RemoveConstraint": ("AddConstraint",),
    "AlterField": ("AlterField", "AddField"),
}


def is_migration(path: str) -> bool:
    return bool(_MIGRATION.search(path))


def forward_migration(trees: Trees, parent: str, today: str, path: str) -> tuple[str, str] | None:
    """The path and text of a new migration that undoes this one, or the edit that was made to it."""
    folder, suffix = posixpath.dirname(path), posixpath.splitext(path)[1]
    siblings = sorted(each for each in trees.entries(today) if posixpath.dirname(each) == folder and is_migration(each))
    texts = {each: trees.read(today, each) or "" for each in siblings if each.endswith(suffix)}
    if path not in texts:
        return None
    earlier = [text for each in texts if (text := trees.read(parent, each))]
    original, name = trees.read(parent, path), _next_name(list(texts), path)
    with suppress(SyntaxError, ValueError, LookupError):
        if suffix == ".sql":
            text = _undo_sql(texts[path], original, earlier)
        elif original is None and "down_revision" in texts[path]:
            text = _undo_alembic(texts[path], list(texts.values()), name)
        elif original is None and "migrations.Migration" in texts[path]:
            text = _undo_django(texts[path], earlier, max(texts))
        else:
            return None
        return (f"{folder}/{name}", text) if text else None
    return None


def _next_name(paths: list[str], undone: str) -> str:
    numbered = [match for path in paths if (match := re.match(r"(V?)(\d+)(_+|-)", posixpath.basename(path)))]
    topic = re.sub(r"^V?[\da-f]+[_-]+", "", posixpath.basename(undone))
    if not numbered:
        return f"undo_{topic}"
    last = max(numbered, key=lambda match: int(match[2]))
    return f"{last[1]}{int(last[2]) + 1:0{len(last[2])}}{last[3]}undo_{topic}"


def _undo_sql(text: str, original: str | None, earlier: list[str]) -> str:
    def created(sources: list[str]) -> dict[str, str]:
        found = re.finditer(
            rf"(?is)\bcreate\s+{_SQL_OBJECT}(?:[^;]*?\bbegin\b.*?\bend\b)?[^;]*", _uncommented("\n".join(sources))
        )
        return {match[2].lower(): f"{match[0].strip()};\n" for match in found}

    known, now = created(earlier), created([text])
    lost = [name.lower() for _, name in re.findall(rf"(?i)\bdrop\s+{_SQL_OBJECT}", _uncommented(text))]
    if "drop table" in _uncommented(text).lower():
        # A table that is rebuilt loses its indexes without naming them.
        tables = re.findall(r"(?i)drop\s+table\s+(?:if\s+exists\s+)?\W?(\w+)", text)
        lost += [
            name for name, sql in known.items() if any(re.search(rf"(?i)\bon\s+\W?{table}\b", sql) for table in tables)
        ]
    lost += created([original or ""])
    statements = []
    for name in dict.fromkeys(name for name in lost if name in known and known[name] != now.get(name)):
        kind = re.findall(rf"(?i){_SQL_OBJECT}", known[name])[0][0].upper()
        statements += [f"DROP {kind} IF EXISTS {name};\n"] * (name in now or original is not None) + [known[name]]
    return "".join(statements)


def _uncommented(sql: str) -> str:
    return re.sub(r"--[^\n]*", "", sql)


def _undo_alembic(text: str, history: list[str], name: str) -> str | None:
    def values(variable: str, source: str) -> list[str]:
        return re.findall(r"""["'](\w+)["']""", "".join(re.findall(rf"(?m)^{variable}\b[^=\n]*=(.*)", source)))

    heads = {each for source in history for each in values("revision", source)}
    heads -= {each for source in history for each in values("down_revision", source)}
    if len(heads) != 1 or "def downgrade" not in text:
        return None
    undone, prefix = values("revision", text)[0], re.match(r"\d*", name)
    revision = (
        prefix[0] if prefix and prefix[0] and undone.isdigit() else hashlib.sha256(text.encode()).hexdigest()[:12]
    )
    text = re.sub(r'\A\s*"""(?s:.*?)"""\s*', "", text)
    text = re.sub(r"(?m)^(revision\b[^=\n]*=).*", rf'\1 "{revision}"', text)
    text = re.sub(r"(?m)^(down_revision\b[^=\n]*=).*", rf'\1 "{heads.pop()}"', text)
    swapped = re.sub(r"\bdef (up|down)grade\b", lambda m: f"def {'down' if m[1] == 'up' else 'up'}grade", text)
    return f'"""Undo revision {undone}."""\n\n{swapped}'


def _undo_django(text: str, earlier: list[str], latest: str) -> str | None:
    history = [(source, call) for source in earlier for call in _operations(source)]
    undoing = [found for call in _operations(text) if (found := _django_opposite(call, history))]
    if not undoing:
        return None
    app, module = latest.removesuffix(".py").split("/")[-3::2]
    imports = {line for source, _ in undoing for line in re.findall(r"(?m)^(?:import|from) .*", source)}
    body = "".join(f"        {operation},\n" for _, operation in reversed(undoing))
    needed = [line for line in imports if "django.db import" not in line and line.split()[-1] in body]
    head = "\n".join(
        sorted([*needed, f"from django.db import migrations{', models' * ('models.' in body)}"], reverse=True)
    )
    return (
        f"{head}\n\n\nclass Migration(migrations.Migration):\n"
        f'    dependencies = [("{app}", "{module}")]\n\n    operations = [\n{body}    ]\n'
    )


def _django_opposite(call: ast.Call, history: list[tuple[str, ast.Call]]) -> tuple[str, str] | None:
    """The last earlier operation that declared what this one removed or altered, with the source that holds it."""
    kind, given = _kind(call), {item.arg: ast.unparse(item.value) for item in call.keywords}
    for source, old in reversed(history):
        had = {item.arg: item.value for item in old.keywords}
        is_same_model = (
            ast.unparse(had.get("model_name") or had.get("name") or old).lower() == given.get("model_name", "").lower()
        )
        if not is_same_model:
            continue
        if _kind(old) in _DJANGO_OPPOSITES.get(kind, ()) and f"name={given['name']}" in ast.unparse(old):
            return source, (ast.get_source_segment(source, old) or "").replace("AddField", "AlterField")
        for field in getattr(had.get("fields"), "elts", []) if kind == "AlterField" else []:
            if ast.unparse(field.elts[0]) == given["name"]:
                names = f"model_name={given['model_name']}, name={given['name']}"
                return source, f"migrations.AlterField({names}, field={ast.get_source_segment(source, field.elts[1])})"
    return None


def _operations(source: str) -> Iterator[ast.Call]:
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    return (call for call in calls if ast.unparse(call.func).startswith("migrations."))


def _kind(call: ast.Call) -> str:
    return ast.unparse(call.func).rpartition(".")[2]
