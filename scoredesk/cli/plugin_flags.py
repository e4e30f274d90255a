"""A flag for each option that a plugin declares: `--step 12` is `--option step=12`."""

from argparse import SUPPRESS, Action, ArgumentError, ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from scoredesk.core.errors import ScoreDeskError

if TYPE_CHECKING:
    from scoredesk.plugin_host.faults import Plugin
    from scoredesk.sdk import Option

# The commands that take `--option`, and the flag with which each chooses its plugin.
_CHOOSERS = {"bin": "--binner", "evaluate": "--kind"}


def add_plugin_flags(parser: ArgumentParser, command: str, given: Sequence[str]) -> None:
    """Give a command the flags of the plugin that its arguments choose."""
    chooser = _CHOOSERS.get(command)
    if chooser is None:
        return
    peek = type(parser)(parser.prog, add_help=False)
    peek.add_argument(chooser, dest="id", default=parser.get_default(chooser[2:]))
    wanted = peek.parse_known_args(given)[0].id
    if {"-h", "--help"} & {*given} and wanted == parser.get_default(chooser[2:]):
        parser.epilog = f"For a plugin's own flags, see `{parser.prog} {chooser} ID --help`."
        return  # plain help loads no plugin

    from scoredesk.core.target import Kind
    from scoredesk.evaluation.evaluator_run import find_evaluator
    from scoredesk.plugin_host.registry import installed

    registry = installed()
    every: list[Plugin]
    chosen: list[Plugin]
    if command == "bin":
        every, chosen = [*registry.binners.values()], [registry.binner(wanted)]
    else:  # without a choice, the data decides among the built-in evaluators
        every = [*registry.evaluators.values()]
        chosen = [find_evaluator(registry, name) for name in ([wanted] if wanted else Kind)]
    for plugin in chosen:
        group = parser.add_argument_group(f"options of {plugin.id}")
        for option in plugin.options:
            # Where the command has that flag already, `--option` still reaches the plugin's.
            with suppress(ArgumentError):
                group.add_argument(*_flags(option), action=_SetOption, option=option)
    for plugin in every:
        for option in plugin.options:
            with suppress(ArgumentError):
                hint = f"{chooser} {plugin.id}"
                parser.add_argument(
                    *_flags(option), action=_Misplaced, nargs="?", const=hint, help=SUPPRESS
                )


def _flags(option: "Option") -> list[str]:
    name = option.name.replace("_", "-")
    return [f"--{name}", f"--no-{name}"] if isinstance(option.default, bool) else [f"--{name}"]


class _SetOption(Action):
    def __init__(self, option_strings: list[str], dest: str, option: "Option") -> None:
        self._option = option
        choices = f"{', '.join(option.choices)}; " if option.choices else ""
        words = f"{option.help or option.title} ({choices}default: {option.default})"
        kinds = {int: "N", float: "X"}
        super().__init__(
            option_strings,
            "option",
            nargs=0 if isinstance(option.default, bool) else None,
            default=SUPPRESS,
            help=words.replace("%", "%%"),
            metavar="CHOICE" if option.choices else kinds.get(type(option.default), "TEXT"),
        )

    def __call__(
        self, parser: ArgumentParser, parsed: Namespace, value: Any, flag: str | None = None
    ) -> None:
        checked = self._option.checked(flag == self.option_strings[0] if self.nargs == 0 else value)
        parsed.option = [*parsed.option, f"{self._option.name}={checked}"]


class _Misplaced(Action):
    def __call__(
        self, parser: ArgumentParser, parsed: Namespace, value: Any, flag: str | None = None
    ) -> None:
        raise ScoreDeskError(f"{flag} needs {self.const}.")
