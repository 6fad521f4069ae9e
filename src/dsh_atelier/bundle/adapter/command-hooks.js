/** Calls the sidecar's hooks around the agent's commands, in conversations whose setup asks for that. */
import { conversationOf, liveProcesses } from './conversations.js'
import { hookCaller, withRemark } from './hooks.js'

/** Any other tool may run a command, or feed a shell that was started long ago. */
const RUN_NO_COMMANDS = new Set([
  ...['read', 'write', 'edit', 'str_replace_editor', 'glob', 'grep', 'working_directory'],
  ...['ask_user_question', 'skill', 'todo_write', 'web_fetch', 'web_search'],
])

/**
 * @param {Host.Context} ctx
 * @param {import('./setups.js').Setups} setups
 * @param {import('./sidecar.js').Sidecar} sidecar
 */
export function followCommands(ctx, setups, sidecar) {
  const hook = hookCaller(sidecar)
  /** @type {Map<Host.ToolCall, string>} The root of each call under way. */
  const running = new Map()
  /** @type {WeakMap<Host.ToolCall, string>} */
  const remarks = new WeakMap()

  /** @param {Host.Session} session */
  function watchedRoot(session) {
    const setup = setups.of(session)?.setup
    return setup?.command_hooks ? setup.root : null
  }

  /** @param {Host.Session} session */
  async function reportIfIdle(session) {
    const root = watchedRoot(session)
    if (!root || [...running.values()].includes(root)) return
    const neighbours = ctx.agents.list().filter((agent) => watchedRoot(agent.session) === root)
    if (neighbours.some((agent) => liveProcesses(ctx, agent, { shells: true }).length > 0)) return
    await hook('commands_idle', conversationOf(ctx, session))
  }

  ctx.on('tools/execute', async (call, next) => {
    const session = call.agent?.session
    const root = session && !RUN_NO_COMMANDS.has(call.name) && watchedRoot(session)
    if (!session || !root) return next()
    const conversation = conversationOf(ctx, session)
    running.set(call, root)
    try {
      await hook('command_starting', conversation, call.signal)
      return await next()
    } finally {
      // A command that was stopped may have done part of its work, so this takes no signal.
      remarks.set(call, await hook('command_ended', conversation))
      running.delete(call)
      await reportIfIdle(session)
    }
  })

  ctx.on('tools/post-execute', async (call, _, next) => withRemark(await next(), remarks.get(call)))

  ctx.on('session/event', (session, event) => {
    if (event.type === 'turn/end') reportIfIdle(session).catch(console.error)
  })

  ctx.inject(['jobs'], (scope) => {
    scope.get('jobs')?.events.subscribe({ owners: 'all' }, ({ type, job, awaited }) => {
      // A job that a tool call waits for is reported when that call ends.
      const session = type === 'settled' && !awaited && job?.owner && ctx.sessions.get(job.owner)
      if (!session || !watchedRoot(session)) return
      hook('job_ended', conversationOf(ctx, session))
        .then(() => reportIfIdle(session))
        .catch(console.error)
    })
  })
}
