/** A private seam of DSH: it has no public way to give one conversation another writable root. */
import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import { wrapMethod } from './wrap.js'

/**
 * @param {Host.Context} ctx
 * @param {import('./setups.js').Setups} setups
 * @returns {() => boolean} Whether setups are being enforced.
 */
export function wrapSandbox(ctx, setups) {
  /**
   * @param {Function} original
   * @param {{session?: Host.Session}} request
   */
  function resolve(original, request = {}) {
    const policy = original(request)
    const setup = request.session && setups.of(request.session)?.setup
    if (!setup) return policy
    if (setup.read_only || (setup.root && !existsSync(setup.root))) return { ...policy, mode: 'read-only' }
    return setup.root ? { ...policy, workspaceRoot: setup.root } : policy
  }

  /**
   * @param {Function} original
   * @param {string[]} command
   * @param {Host.Policy} policy
   * @param {AbortSignal} [signal]
   */
  async function confine(original, command, policy, signal) {
    const confined = await original(command, policy, signal)
    const rules = policy.mode === 'workspace-write' && policy.sessionId && setups.ofId(policy.sessionId)
    if (!rules) return confined
    const runner = confined.argv.slice(0, -command.length - 1)
    return { ...confined, argv: [...withRules(runner, rules), '--', ...command] }
  }

  /**
   * DSH's own registry takes only names that start with `DSH_`.
   * @param {Function} original
   * @param {Host.ToolCall} call
   */
  const collect = (original, call) => ({
    ...(call.agent && setups.of(call.agent.session)?.setup.variables),
    ...original(call),
  })

  wrapMethod(ctx, 'shellEnv', 'collect', collect)
  const wrappers = [
    wrapMethod(ctx, 'sandboxPolicy', 'resolve', resolve),
    wrapMethod(ctx, 'sandbox', 'confine', confine),
  ]
  return () => wrappers.every((isInPlace) => isInPlace())
}

/**
 * Landlock and Windows cannot close a path inside an open one, so they get the root alone.
 * @param {string[]} runner
 * @param {Atelier.SetupFile} rules
 */
function withRules(runner, { bubblewrap, seatbelt }) {
  if (runner.includes('--ro-bind')) return [...runner, ...bubblewrap]
  if (basename(runner[0]) === 'sandbox-exec') return runner.with(-1, `${runner.at(-1)} ${seatbelt}`)
  return runner
}
