/**
 * A private seam of DSH: tells the sidecar which conversations are running or open in some tab.
 * A page follows each conversation that it shows, and that stream ends even when a tab crashes.
 */
import { liveProcesses } from './conversations.js'
import { wrapMethod } from './wrap.js'

/**
 * @param {Host.Context} ctx
 * @param {import('./setups.js').Setups} setups
 * @param {import('./sidecar.js').Sidecar} sidecar
 */
export function reportPresence(ctx, setups, sidecar) {
  /** @type {Set<{id: string | undefined}>} */
  const followers = new Set()
  let reported = ''

  function report() {
    const shown = new Set([...followers].map(({ id }) => id))
    const busy = ctx.agents
      .list()
      .filter(({ session }) => setups.of(session)?.setup.hooks)
      .map((agent) => ({
        id: agent.session.id,
        cwd: ctx.workingDirectory.get(agent.session),
        running: agent.status === 'running' || liveProcesses(ctx, agent, { shells: false }).length > 0,
      }))
      .filter(({ id, running }) => running || shown.has(id))
    if (JSON.stringify(busy) === reported) return
    reported = JSON.stringify(busy)
    sidecar.request('presence', { busy, host: process.pid }).catch(() => {})
  }

  /**
   * @param {Function} original
   * @param {{address?: {sessionId?: string}}} request
   * @param {AbortSignal} signal
   */
  async function* follow(original, request, signal) {
    const follower = { id: request.address?.sessionId }
    followers.add(follower)
    report()
    try {
      yield* original(request, signal)
    } finally {
      followers.delete(follower)
      report()
    }
  }

  wrapMethod(ctx, 'sessionController', 'follow', follow)
  ctx.on('agent/status', report)
  ctx.inject(['jobs'], (scope) => {
    scope.get('jobs')?.events.subscribe({ owners: 'all' }, ({ type }) => type !== 'output' && report())
  })
  // The agent is listed only once this event is over.
  ctx.on('agent/created', () => void setImmediate(report))
  sidecar.on('setup', report).on('declare', () => {
    reported = ''
    report()
  })
}
