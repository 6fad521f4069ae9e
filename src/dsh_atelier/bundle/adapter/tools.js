/** Which tools a conversation is shown and may call. DSH's own `restrict` misses those registered on an agent. */

export class ToolLimits {
  #ctx
  #setups
  #closedPresets

  /**
   * @param {Host.Context} ctx
   * @param {import('./setups.js').Setups} setups
   * @param {Atelier.Config['closedPresets']} closedPresets
   */
  constructor(ctx, setups, closedPresets) {
    this.#ctx = ctx
    this.#setups = setups
    this.#closedPresets = new Map(Object.entries(closedPresets))
    ctx.tools.guard(({ agent, name }) =>
      !agent || this.#allows(agent, name)
        ? undefined
        : `The tool ${name} is not available in this conversation.`,
    )
    // Outermost, so that it also sees what other listeners add.
    ctx.on('system-prompt/assemble', async (_, { agent }, next) => this.#hide(await next(), agent), {
      prepend: true,
    })
  }

  /**
   * The only tools of a conversation under a closed preset.
   * @param {Host.Agent} agent
   */
  closedList(agent) {
    const setup = this.#setups.of(agent.session)?.setup
    const preset = setup?.preset ?? this.#ctx.get('agentPresets')?.composedPreset(agent.ctx)
    return preset && !setup?.open_preset ? this.#closedPresets.get(preset) : undefined
  }

  /**
   * @param {Host.Agent} agent
   * @param {string} name
   */
  #allows(agent, name) {
    const list = this.closedList(agent)
    if (!list) return true
    // Another plugin can put a tool of its own on the agent under a listed name.
    const preset = this.#ctx.get('agentPresets')?.generationFor(agent.ctx)?.key
    return list.includes(name) && this.#ctx.tools.get(name, agent) === this.#ctx.tools.get(name, preset)
  }

  /**
   * @param {Host.Assembly} assembly
   * @param {Host.Agent | undefined} agent
   */
  #hide(assembly, agent) {
    if (!agent || !this.closedList(agent)) return assembly
    const hidden = assembly.tools.map(({ name }) => name).filter((name) => !this.#allows(agent, name))
    // A tool's advice is a section named after it. Code mode lists every tool in one of its own.
    const advice = hidden.flatMap((name) =>
      name === 'run_code' ? ['tools:sdk', 'tools:ptc-only'] : `tool:${name}`,
    )
    return {
      ...assembly,
      tools: assembly.tools.filter(({ name }) => !hidden.includes(name)),
      sections: assembly.sections.filter(({ name }) => !advice.includes(name)),
    }
  }
}
