/**
 * A private seam of DSH. When a working directory vanishes, DSH falls back on the workspace. If that is gone
 * too, it fails the turn before any hook could bring the folder back.
 */
import { existsSync } from 'node:fs'
import { wrapMethod } from './wrap.js'

/**
 * @param {Host.Context} ctx
 * @param {import('./setups.js').Setups} setups
 */
export function outlastLostWorkspace(ctx, setups) {
  /**
   * @param {Function} original
   * @param {Host.Agent} agent
   * @param {AbortSignal} [signal]
   */
  async function ensure(original, agent, signal) {
    const { session } = agent
    const setup = setups.of(session)?.setup
    const cwd = ctx.workingDirectory.get(session)
    if (!setup?.hooks || existsSync(cwd) || existsSync(session.header.cwd ?? '.'))
      return original(agent, signal)
    // A missing root makes every file read-only, until `turn_starting` has brought it back.
    if (!setup.root || !existsSync(setup.root)) return cwd
    session.append('working-directory/change', { cwd: setup.root })
    return setup.root
  }

  wrapMethod(ctx, 'workingDirectory', 'ensure', ensure)
}
