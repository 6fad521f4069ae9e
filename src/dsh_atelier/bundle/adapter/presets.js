/** Keeps a conversation on the preset that its setup or its folder names. */
import { wrapMethod } from './wrap.js'

/**
 * Should this fail, the conversation's tools are limited all the same.
 * @param {Host.Context} ctx
 * @param {import('./setups.js').Setups} setups
 */
export function holdPresets(ctx, setups) {
  /**
   * DSH starts or reuses a blank conversation under its default preset, and one cannot be swapped while it mounts.
   * @param {Function} original
   * @param {{sessionId?: string, workspaceId?: string, cwd?: string, agentPreset?: string}} request
   */
  function create(original, request) {
    const { sessionId, workspaceId, cwd } = request
    const workspace = workspaceId ? ctx.get('workspaceRegistry')?.get(workspaceId)?.path : cwd
    const own = sessionId ? setups.ofId(sessionId)?.setup : undefined
    const usual = workspace && setups.presetIn(workspace)
    // Asking for any blank conversation must not hand out one that somebody started with wider rights.
    if (usual && own && !request.agentPreset && (own.open_preset || own.preset !== usual)) {
      return original({ workspaceId, cwd, agentPreset: usual })
    }
    const agentPreset = own?.preset || usual
    return original(agentPreset ? { ...request, agentPreset } : request)
  }
  wrapMethod(ctx, 'sessionController', 'create', create)

  ctx.on('agent-preset/selected', (id, selected) => {
    const agent = ctx.agents.get(id)
    const wanted = agent && setups.of(agent.session)?.setup.preset
    if (wanted && wanted !== selected) ctx.get('agentPresets')?.select(agent, wanted).catch(console.error)
  })
}
