"""Experts' routes, command and tool."""

from dsh_atelier.experts.plugin.conversation import add_conversation_parts
from dsh_atelier.experts.plugin.market import add_market_routes
from dsh_atelier.experts.plugin.own import add_own_experts_routes
from dsh_atelier.experts.plugin.shared import Shared
from dsh_atelier.host.dsh import Dsh
from dsh_atelier.host.plugin import Plugin


def create(dsh: Dsh) -> Plugin:
    shared = Shared(dsh)
    plugin = Plugin("experts", shared.library.settings)
    plugin.on_start(shared.follow_chosen)
    add_market_routes(plugin, shared)
    add_own_experts_routes(plugin, shared)
    add_conversation_parts(plugin, shared)
    return plugin
