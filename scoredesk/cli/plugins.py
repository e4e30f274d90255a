"""List the plugins and any that failed to load; start, check, disable or enable one."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from scoredesk.cli.output import print_json, print_table, tell

_NAME_HELP = "a plugin's id, origin or file name"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    actions = parser.add_subparsers(title="actions", metavar="[ACTION]", dest="action")

    new = actions.add_parser("new", help="write a working binner to start from")
    new.add_argument("id", metavar="ID", help="such as my-binner")
    new.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="(default: your plugin folder)"
    )
    helps = {
        "check": "run the conformance suite on a plugin",
        "disable": "stop loading a plugin, here and in the window and the API",
        "enable": "load it again",
    }
    for name, text in helps.items():
        actions.add_parser(name, help=text).add_argument("name", metavar="NAME", help=_NAME_HELP)


def run(arguments: Namespace) -> int | None:
    by_action = {None: _list, "new": _new, "check": _check, "disable": _switch, "enable": _switch}
    return by_action[arguments.action](arguments)


def _list(arguments: Namespace) -> None:
    from scoredesk.plugin_host.discovery import plugin_folder
    from scoredesk.plugin_host.registry import installed
    from scoredesk.sdk import Binner

    registry = installed()
    found: dict[str, list[dict[str, object]]] = {"binners": [], "evaluators": []}
    rows = []
    for plugin, origin in registry.origins.items():
        kind = "binner" if isinstance(plugin, Binner) else "evaluator"
        entry = {"id": plugin.id, "name": plugin.name, "origin": origin}
        found[f"{kind}s"].append(entry | {"options": [asdict(one) for one in plugin.options]})
        names = " ".join(option.name for option in plugin.options)
        rows.append([kind, plugin.id, plugin.name, origin, names])
    if arguments.json:
        failures = [asdict(failure) for failure in registry.failures]
        rest = {"failures": failures, "disabled": registry.disabled, "folder": str(plugin_folder())}
        print_json(found | rest)
        return
    print_table(["kind", "id", "name", "origin", "options"], sorted(rows), left=5)
    for failure in registry.failures:
        tell(str(failure))
    for origin in registry.disabled:
        tell(f"The plugin {origin} is disabled.")
    tell(f"Your plugin folder is {plugin_folder()}")


def _new(arguments: Namespace) -> None:
    from scoredesk.jobs.plugins import write_new_binner
    from scoredesk.plugin_host.discovery import PATH_VARIABLE, find_sources, plugin_folder
    from scoredesk.plugin_host.registry import installed

    folder = (arguments.output or plugin_folder()).expanduser().resolve()
    path = write_new_binner(arguments.id, folder, installed())
    print(path)
    if str(path) not in [source.origin for source in find_sources()]:
        tell(f"Move it to {plugin_folder()}, or add {folder} to {PATH_VARIABLE}.")
    tell(f"Try it with: scoredesk bin DATA --target COL --binner {arguments.id}")


def _check(arguments: Namespace) -> int:
    from scoredesk.core.errors import ScoreDeskError
    from scoredesk.jobs.plugins import find_origin
    from scoredesk.plugin_host.registry import installed
    from scoredesk.runtime.waiting import watched
    from scoredesk.sdk import Binner
    from scoredesk.testing import check_binner, check_evaluator

    registry = installed()
    origin = find_origin(arguments.name, registry)
    if origin in registry.disabled:
        raise ScoreDeskError(f"The plugin {origin} is disabled.")
    faults = [f"{one}\n{one.details}".strip() for one in registry.failures if one.origin == origin]
    for plugin in [plugin for plugin, source in registry.origins.items() if source == origin]:
        try:
            with watched():
                if isinstance(plugin, Binner):
                    check_binner(plugin)
                else:
                    check_evaluator(plugin)
            print(f"{plugin.id} passes.")
        except AssertionError as error:
            faults.append(str(error))
    for fault in faults:
        print(fault)
    return int(bool(faults))


def _switch(arguments: Namespace) -> None:
    from scoredesk.jobs.plugins import find_origin, set_enabled
    from scoredesk.plugin_host.registry import installed

    origin = find_origin(arguments.name, installed())
    set_enabled(origin, arguments.action == "enable", installed())
    tell(f"The plugin {origin} is {arguments.action}d.")
