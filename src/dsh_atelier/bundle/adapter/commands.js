/** The sidecar's slash commands. */

/**
 * @param {Host.Context} ctx
 * @param {import('./sidecar.js').Sidecar} sidecar
 * @param {Atelier.Command} command
 * @returns {Host.Undo}
 */
export function registerCommand(ctx, sidecar, { name, description, hint }) {
  return ctx.commands.register({
    name,
    description,
    ...(hint && { input: { hint } }),
    handler: ({ agent, rawInput }) =>
      sidecar
        .request('command', { name, conversation: agent.session.id, argument: rawInput.trim() })
        .catch((error) => ({ kind: 'error', text: error.message })),
  })
}
