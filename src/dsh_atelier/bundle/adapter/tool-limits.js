/** Which tools a conversation is shown and may call. DSH's own `restrict` misses those registered on an agent. */

export class ToolLimits {
  /**
   * Our tools that an agent has only if its role offers them.
   * @type {string[]}
   */
  offeredOnly = []
  #ctx
  #setups
  #roles
  #closedPresets

  /**
   * @param {Host.Context} ctx
   * @param {import('./setups.js').Setups} setups
   * @param {import('./roles.js').Roles} roles
   * @param {Atelier.Config['closedPresets']} closedPresets
   */
  constructor(ctx, setups, roles, closedPresets) {
    this.#ctx = ctx
    this.#setups = setups
    this.#roles = roles
    this.#closedPresets = new Map(Object.entries(closedPresets))
    ctx.tools.guard(({ agent, name }) =>
      !agent || this.#filterFor(agent)(name)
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
   * @returns {(name: string) => boolean}
   */
  #filterFor(agent) {
    const { tools } = this.#ctx
    const closed = this.closedList(agent)
    const preset = closed && this.#ctx.get('agentPresets')?.generationFor(agent.ctx)?.key
    const roles = this.#roles.chainOf(agent.session)
    const offers = agent.session.header.origin === 'subagent' ? [] : (roles[0]?.offers ?? [])
    return (name) =>
      // Another plugin can put a tool of its own on the agent under a listed name.
      (!closed || (closed.includes(name) && tools.get(name, agent) === tools.get(name, preset))) &&
      (!this.offeredOnly.includes(name) || offers.includes(name)) &&
      roles.every(({ allow, deny }) => (!allow || allow.includes(name)) && !deny.includes(name))
  }

  /**
   * @param {Host.Assembly} assembly
   * @param {Host.Agent | undefined} agent
   */
  #hide(assembly, agent) {
    if (!agent) return assembly
    const allows = this.#filterFor(agent)
    const hidden = assembly.tools.map(({ name }) => name).filter((name) => !allows(name))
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
