/** Calls the sidecar's hooks around turns, and lets a changed setup take effect between them. */
import { existsSync } from 'node:fs'
import { protectionOf } from './guard.js'
import { hookCaller } from './hooks.js'
import { isWithin } from './paths.js'

const MOST_PROMPT_CHARACTERS = 200
/** @type {WeakMap<Host.Session, string>} */
const prompts = new WeakMap()

/** @param {Host.Session} session */
export const promptOf = (session) => prompts.get(session) ?? ''

/**
 * @param {Host.Context} ctx
 * @param {import('./setups.js').Setups} setups
 * @param {import('./roles.js').Roles} roles
 * @param {import('./sidecar.js').Sidecar} sidecar
 */
export function followTurns(ctx, setups, roles, sidecar) {
  /** @type {Set<string>} */
  const outdated = new Set()
  /** @type {WeakSet<Host.Session>} */
  const starting = new WeakSet()
  /** @type {WeakMap<Host.Session, Promise<unknown>>} */
  const started = new WeakMap()
  const stopping = new AbortController()
  sidecar.once('stopping', () => stopping.abort())
  const hook = hookCaller(sidecar)

  /** @param {Host.Session} session */
  const wantsHooks = (session) => session.header.origin !== 'subagent' && setups.of(session)?.setup.hooks

  /** @param {Host.Agent} agent */
  function takeUpSetup(agent) {
    const { session } = agent
    const before = setups.of(session)?.setup
    if (outdated.delete(session.id)) setups.forget(session.id)
    roles.update(agent)
    const setup = setups.of(session)?.setup
    if (!setup) return
    if (setup.root !== before?.root || setup.read_only !== before?.read_only) {
      // A retained code environment refuses to run under another policy.
      ctx.get('ptcRuntime')?.release?.(agent).catch(console.error)
    }
    const cwd = ctx.workingDirectory.get(session)
    const inOthersFolder = setups.isManaged(cwd) && !isWithin(cwd, setup.root ?? setup.cwd ?? cwd)
    const movedRoot = before && setup.root !== before.root
    if (setup.cwd && setup.cwd !== cwd && (movedRoot || inOthersFolder || protectionOf(cwd, setup))) {
      if (existsSync(setup.cwd)) moveTo(agent, setup.cwd)
    }
  }

  /**
   * DSH forgets the messages of a turn that is stopped before its first step.
   * @param {Host.Agent} agent
   * @param {Host.Message[]} messages
   * @param {AbortSignal} signal
   */
  async function startTurn(agent, messages, signal) {
    const text = messages
      .filter((message) => message.source.kind === 'user')
      .flatMap((message) => message.content.flatMap((block) => block.text ?? []))
      .join('\n')
    const keep = () =>
      text && sidecar.request('unsent', { conversation: agent.session.id, text }).catch(console.error)
    signal.addEventListener('abort', keep)
    await hook('turn_starting', agent.session.id, signal)
    signal.removeEventListener('abort', keep)
    // The sidecar may have been killed between writing the file and telling us.
    outdated.add(agent.session.id)
    takeUpSetup(agent)
    if (text) prompts.set(agent.session, text.slice(0, MOST_PROMPT_CHARACTERS))
    if (!signal.aborted) started.set(agent.session, hook('turn_started', agent.session.id, signal))
  }

  sidecar.on('setup', ({ conversation }) => {
    const agent = ctx.agents.get(conversation)
    if (agent) outdated.add(conversation)
    else setups.forget(conversation)
    if (agent?.status === 'idle') takeUpSetup(agent)
  })

  ctx.on('agent/status', ({ agent, status }) => {
    if (status !== 'idle' || !outdated.has(agent.session.id)) return
    takeUpSetup(agent)
    sidecar.emit('refresh', { conversation: agent.session.id })
  })

  ctx.on('agent/created', async ({ agent }) => {
    const { session } = agent
    takeUpSetup(agent)
    if (!setups.isUndecidedFork(session)) return
    const decided = hook('forked', session.id)
    // A fork of an ordinary conversation never waits for the sidecar.
    if (wantsHooks(session) || setups.roleOf(session)) await decided
  })

  // The prompt and the tools are assembled before `pre-step`.
  ctx.on(
    'system-prompt/assemble',
    (_, { agent }, next) => {
      if (agent && starting.delete(agent.session)) {
        const queued = outdated.has(agent.session.id)
        takeUpSetup(agent)
        if (queued) sidecar.emit('refresh', { conversation: agent.session.id })
      }
      return next()
    },
    { prepend: true },
  )

  ctx.on(
    'agent/pre-step',
    async ({ agent, messages, step, signal }, next) => {
      const root = setups.of(agent.session)?.setup.root
      if (wantsHooks(agent.session) && (step === 1 || (root && !existsSync(root)))) {
        const stopped = AbortSignal.any([signal, stopping.signal])
        await startTurn(agent, messages, stopped)
        // Without us the turn would run unconfined.
        if (stopping.signal.aborted) return { kind: 'reject' }
      }
      return next()
    },
    { prepend: true },
  )

  ctx.on('tools/pre-execute', async ({ agent }, next) => {
    if (agent) await started.get(agent.session)
    return next()
  })

  ctx.on('session/event', (session, event) => {
    if (event.type === 'turn/start') starting.add(session)
    if (event.type === 'session/title' && wantsHooks(session)) void hook('retitled', session.id)
    if (event.type === 'turn/end' && wantsHooks(session)) void hook('turn_ended', session.id)
  })
}

/**
 * DSH's own `set` queues a notice, which can cost a model request. The runtime context names the folder anyway.
 * @param {Host.Agent} agent
 * @param {string} cwd
 */
function moveTo(agent, cwd) {
  agent.session.append('working-directory/change', { cwd })
  // Such a notice would say that a vanished folder sent us back to the workspace.
  for (const notice of agent.inbox.nextStep.filter(({ source }) => source.kind === 'working-directory')) {
    agent.inbox.remove(notice.id)
  }
}
