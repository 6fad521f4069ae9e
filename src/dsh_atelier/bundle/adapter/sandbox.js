/** A private seam of DSH: it has no public way to give one conversation another writable root. */
import { existsSync } from 'node:fs'
import { basename } from 'node:path'

/**
 * @param {Host.Context} ctx
 * @param {import('./setups.js').Setups} setups
 * @returns {() => boolean} Whether setups are being enforced.
 */
export function wrapSandbox(ctx, setups) {
  /** @type {Set<string>} */
  const wrapped = new Set()

  /**
   * @param {'sandboxPolicy' | 'sandbox'} name
   * @param {string} method
   * @param {(original: Function, ...args: any[]) => unknown} wrapper
   */
  function wrap(name, method, wrapper) {
    ctx.inject([name], (scope) => {
      const service = scope[name][Symbol.for('cordis.original')]
      const original = service?.[method]
      if (!service || typeof original !== 'function') return
      scope.effect(() => {
        /** @param {unknown[]} args */
        service[method] = function (...args) {
          return wrapper(original.bind(this), ...args)
        }
        wrapped.add(name)
        return () => {
          wrapped.delete(name)
          delete service[method]
        }
      })
    })
  }

  wrap('sandboxPolicy', 'resolve', (resolve, /** @type {{session?: Host.Session}} */ request = {}) => {
    const policy = resolve(request)
    const setup = request.session && setups.of(request.session)?.setup
    if (!setup) return policy
    if (setup.read_only || (setup.root && !existsSync(setup.root))) return { ...policy, mode: 'read-only' }
    return setup.root ? { ...policy, workspaceRoot: setup.root } : policy
  })

  wrap(
    'sandbox',
    'confine',
    async (confine, /** @type {string[]} */ command, /** @type {Host.Policy} */ policy, signal) => {
      const confined = await confine(command, policy, signal)
      const rules = policy.mode === 'workspace-write' && policy.sessionId && setups.ofId(policy.sessionId)
      if (!rules) return confined
      const runner = confined.argv.slice(0, -command.length - 1)
      return { ...confined, argv: [...withRules(runner, rules), '--', ...command] }
    },
  )

  return () => wrapped.size === 2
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
