/** Starting, listing and archiving conversations for the sidecar. */
import { isWithin } from './paths.js'

export class Workspaces {
  /** @type {Promise<Host.Context>} */
  #ready

  /** @param {Host.Context} ctx */
  constructor(ctx) {
    const needs = [
      'sessionController',
      'sessionQuery',
      'workspaceRegistry',
      'agentPresets',
      'agents',
      'sessions',
    ]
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

  /** @param {{parent: string, id: string, label: string, prompt: string}} request */
  async startSubagent({ parent, id, label, prompt }) {
    const ctx = await this.#ready
    const subagents = ctx.get('subagents')
    if (!subagents) throw new Error('This DSH has no subagents.')
    const maxDepth = subagents.resolveMaxDepth()
    const request = { parent: await wake(ctx, parent), prompt: [{ type: 'text', text: prompt }], maxDepth }
    const { signal } = new AbortController()
    await subagents.startActivation({
      provider: 'spawn',
      childId: id,
      label,
      request,
      signal,
      delivery: 'parent',
    })
  }

  /** @param {{id: string}} request */
  async archive({ id }) {
    await (await this.#ready).workspaceRegistry.archiveSession(id).catch((error) => {
      if (error.name !== 'WorkspaceUnknownSessionError') throw error
    })
  }

  /** @param {{folder: string}} request */
  async list({ folder }) {
    const { sessionQuery } = await this.#ready
    const found = []
    for (const { header } of await sessionQuery.listSessions()) {
      if (header.origin === 'subagent' || !header.cwd || !isWithin(header.cwd, folder)) continue
      // From its log: DSH's cache of these values can lag behind.
      const observed = await sessionQuery.observeSession(header.id).catch(() => undefined)
      const {
        workingDirectory = header.cwd,
        agentPreset = null,
        title = null,
      } = observed?.projections?.values ?? {}
      observed?.[Symbol.dispose]()
      found.push({ id: header.id, cwd: workingDirectory, preset: agentPreset, title })
    }
    return found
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
  const permissions = ctx.get('permissionPresets')
  const usual = permissions?.resolve(permissions.defaultPreset)
  // Rewritten in place, not undone at the end, since a later fork may be cut anywhere in this history.
  // Full access that was harmless in a chat must not follow it into a project.
  /** @type {Record<string, object>} */
  const rewritten = {
    'working-directory/change': { cwd },
    'agent-preset/selected': { agentPreset: preset },
    'permission/preset': { preset: permissions?.defaultPreset },
    'sandbox/mode': { mode: usual?.sandbox ?? 'workspace-write' },
    'approval/policy': { policy: usual?.approval ?? 'ask' },
  }
  const events = (await wake(ctx, source)).session
    .snapshotEvents()
    .map((event) => ({ ...event, data: rewritten[event.type] ?? event.data }))
    // Stock DSH notes each upload of a log, and calls a log corrupt whose note names another conversation.
    .map((event) =>
      event.type === 'session-log-deepseek/delivery-accepted'
        ? { ...event, data: { ...event.data, sessionId: id } }
        : event,
    )
  const handle = await ctx.agents.create({
    sessionId: id,
    seed: buildForkSeed(events, events.length - 1),
    inheritedEventCount: events.length,
    meta: { cwd, isSeeded: true, agentPreset: preset },
    agentOptions: ctx.get('agentDefaultModel')?.currentSelection(),
    setup: async (agentCtx) => void (await ctx.agentPresets.mount(agentCtx, preset)),
  })
  // Woken again by DSH's controller, it is a conversation like any other.
  await ctx.sessions.flush(handle.agent.session)
  await handle.dispose()
}
