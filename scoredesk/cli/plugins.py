"""List the installed plugins, and any that failed to load."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from scoredesk.cli.output import print_json, print_table, tell


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> None:
    from scoredesk.registry import installed
    from scoredesk.sdk import Binner

    registry = installed()
    found: dict[str, list[dict[str, object]]] = {"binners": [], "evaluators": []}
    rows = []
    for plugin, origin in registry.origins.items():
        kind = "binner" if isinstance(plugin, Binner) else "evaluator"
        options = plugin.options if isinstance(plugin, Binner) else ()
        entry = {"id": plugin.id, "name": plugin.name, "origin": origin}
        found[f"{kind}s"].append(entry | {"options": [asdict(option) for option in options]})
        defaults = " ".join(f"{option.name}={option.default}" for option in options)
        rows.append([kind, plugin.id, plugin.name, defaults, origin])
    if arguments.json:
        print_json(found | {"failures": [asdict(failure) for failure in registry.failures]})
        return
    print_table(["kind", "id", "name", "options", "origin"], sorted(rows), left=5)
    for failure in registry.failures:
        tell(str(failure))
