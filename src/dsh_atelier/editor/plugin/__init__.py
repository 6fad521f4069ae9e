"""The editor's routes, tools and hooks."""

from dsh_atelier.editor.plugin.agent import add_tools, add_write_hooks
from dsh_atelier.editor.plugin.page import add_page_routes
from dsh_atelier.editor.plugin.shared import Shared
from dsh_atelier.host.dsh import Dsh
from dsh_atelier.host.plugin import Plugin


def create(dsh: Dsh) -> Plugin:
    shared = Shared(dsh)
    plugin = Plugin("editor", shared.settings)
    plugin.on_start(shared.announce)
    plugin.on_settings_change(shared.supervisor.stop_if_unwanted)
    add_page_routes(plugin, shared)
    add_tools(plugin, shared)
    add_write_hooks(plugin, shared)
    return plugin
