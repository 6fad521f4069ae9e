/** The facts about a conversation that only DSH has. */
import { promptOf } from './turns.js'

/**
 * @typedef {object} Parts
 * @property {() => boolean} canConfine
 * @property {import('./tool-limits.js').ToolLimits} toolLimits
 * @property {import('./roles.js').Roles} roles
 */

/**
 * @param {Host.Context} ctx
 * @param {string} id
 * @param {Parts} parts
 */
export async function describeConversation(ctx, id, { canConfine, toolLimits, roles }) {
  const agent = ctx.agents.get(id) ?? (await ctx.get('sessionController')?.resolveAgent(id))?.agent
  // A subagent has no setup of its own to choose.
  if (!agent || agent.session.header.origin === 'subagent') return null
  const { header } = agent.session
  const cwd = ctx.workingDirectory.get(agent.session)
  return {
    id,
    workspace: header.cwd ?? cwd,
    cwd,
    parent: header.parentSession ?? null,
    running: agent.status === 'running',
    processes: liveProcesses(ctx, agent, { shells: true }),
    can_confine: canConfine(),
    role: roles.fileOf(agent.session),
    title: ctx.get('sessionProjections')?.stateOf(agent.session, 'title') ?? null,
    prompt: promptOf(agent.session),
    preset: ctx.get('agentPresets')?.composedPreset(agent.ctx) ?? null,
    restricted: Boolean(toolLimits.closedList(agent)),
  }
}

/**
 * @param {Host.Context} ctx
 * @param {Host.Agent} agent
 * @param {{shells: boolean}} count An idle shell does no work, but keeps its permissions.
 * @returns {string[]}
 */
export function liveProcesses(ctx, agent, count) {
  const { id } = agent.session
  const jobs = (ctx.get('jobs')?.list(id) ?? []).filter(
    (job) => job.owner === id && ['running', 'stopping'].includes(job.status),
  )
  const terminals = ctx.get('agentPresets')?.serviceFor(agent, 'terminals') ?? ctx.get('terminals')
  const subagents = ctx.agents
    .list()
    .filter(({ session: { header } }) => header.origin === 'subagent' && header.parentSession === id)
  return [
    ...jobs.map((job) => job.label),
    ...(count.shells && terminals?.hasOwnerActivity(agent) ? ['shell'] : []),
    ...subagents.flatMap((child) =>
      child.status === 'running' ? ['subagent'] : liveProcesses(ctx, child, count),
    ),
  ]
}

/**
 * A subagent acts for the conversation at the top of its chain.
 * @param {Host.Context} ctx
 * @param {Host.Session} session
 * @returns {string}
 */
export function conversationOf(ctx, { id, header: { origin, parentSession } }) {
  if (origin !== 'subagent' || !parentSession) return id
  const parent = ctx.sessions.get(parentSession)
  return parent ? conversationOf(ctx, parent) : parentSession
}
