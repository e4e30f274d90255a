"""Where a plugin runs: here or, for an outside one in a watched job, in a process of its own."""

from collections.abc import Callable, Mapping
from typing import TypeVar, cast
from weakref import WeakKeyDictionary, WeakSet

from scoredesk.plugin_host.discovery import Source
from scoredesk.plugin_host.faults import Plugin
from scoredesk.plugin_host.process import PluginProcess
from scoredesk.runtime.waiting import watcher

Called = TypeVar("Called", bound=Plugin)
Result = TypeVar("Result")

# Not in the registry, because a job may still hold a plugin that has since been reloaded.
_built_in: WeakSet[Plugin] = WeakSet()
_processes: WeakKeyDictionary[Plugin, PluginProcess] = WeakKeyDictionary()


def enrol(sources: Mapping[Plugin, Source]) -> None:
    """Take note of the plugins now in use, and end the processes of the others."""
    for plugin, source in sources.items():
        if source.built_in:
            _built_in.add(plugin)
        elif plugin not in _processes:
            _processes[plugin] = PluginProcess(plugin, source)
    for plugin, process in list(_processes.items()):
        if plugin not in sources:
            process.retire()


def is_built_in(plugin: Plugin) -> bool:
    return plugin in _built_in


def call(plugin: Called, job: Callable[[Called], Result], options: object = None) -> Result:
    """`job` of the plugin. It must pickle, and return only ScoreDesk's own types.

    A plugin that crashes or overruns is not called again with the same `options`.
    """
    watch = watcher.get()
    if watch is None or plugin not in _processes:
        return job(plugin)
    result: Result = _processes[plugin].call(cast(Callable[[Plugin], Result], job), options, watch)
    return result
