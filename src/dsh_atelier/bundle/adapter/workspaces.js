/** Starting, listing and archiving conversations for the sidecar. */

export class Workspaces {
  /** @type {Promise<Host.Context>} */
  #ready

  /** @param {Host.Context} ctx */
  constructor(ctx) {
    const needs = ['sessionController', 'workspaceRegistry', 'agentPresets', 'agents', 'sessions']
    this.#ready = new Promise((resolve) => ctx.inject(needs, resolve))
  }

  /** @param {{id: string, workspace: string, title: string | null, preset: string, history: string | null}} request */
  async start({ id, workspace: path, title, preset, history }) {
    const ctx = await this.#ready
    const workspace = await ctx.workspaceRegistry.create(path, title ?? undefined)
    if (history) {
      await copyConversation(ctx, history, id, workspace.path, preset)
      await workspace.attachSession(id)
    } else
      await ctx.sessionController.create({ workspaceId: workspace.id, sessionId: id, agentPreset: preset })
    await ctx.sessions.flush((await wake(ctx, id)).session)
  }

  /** @param {{id: string}} request */
  async archive({ id }) {
    await (await this.#ready).workspaceRegistry.archiveSession(id).catch((error) => {
      if (error.name !== 'WorkspaceUnknownSessionError') throw error
    })
  }

  async list() {
    const { items } = await (await this.#ready).sessionController.list({})
    return items
      .filter(({ origin }) => origin !== 'subagent')
      .map(({ sessionId, cwd, projections }) => ({
        id: sessionId,
        cwd: projections?.values.workingDirectory ?? cwd,
        title: projections?.values.title ?? null,
      }))
      .filter(({ cwd }) => cwd)
  }

  async presets() {
    const { agentPresets } = await this.#ready
    return (await agentPresets.list()).map(({ id, broken }) => ({
      id,
      problem: broken ?? null,
      is_default: id === agentPresets.defaultId,
    }))
  }
}

/**
 * @param {Host.Context} ctx
 * @param {string} id
 */
async function wake(ctx, id) {
  const { agent, error } = await ctx.sessionController.resolveAgent(id)
  if (!agent) throw error
  return agent
}

/**
 * DSH's own fork, but into another workspace and preset.
 * @param {Host.Context} ctx
 * @param {string} source
 * @param {string} id
 * @param {string} cwd
 * @param {string} preset
 */
async function copyConversation(ctx, source, id, cwd, preset) {
  const { buildForkSeed } = await import('@deepseek-ai/dsh-session')
  const events = (await wake(ctx, source)).session.snapshotEvents()
  const handle = await ctx.agents.create({
    sessionId: id,
    seed: buildForkSeed(events, events.length - 1),
    inheritedEventCount: events.length,
    meta: { cwd, isSeeded: true, agentPreset: preset },
    agentOptions: ctx.get('agentDefaultModel')?.currentSelection(),
    async setup(agentCtx, { session }) {
      await ctx.agentPresets.mount(agentCtx, preset)
      session.append('agent-preset/selected', { agentPreset: preset })
      session.append('working-directory/change', { cwd })
      // Full access that was harmless in a chat must not follow it into a project.
      const permissions = ctx.get('permissionPresets')
      permissions?.set(session, permissions.defaultPreset)
    },
  })
  // Woken again by DSH's controller, it is a conversation like any other.
  await ctx.sessions.flush(handle.agent.session)
  await handle.dispose()
}
