/** The sidecar's tools for the model. */
import { conversationOf } from './conversations.js'

/**
 * @param {Host.Context} ctx
 * @param {import('./sidecar.js').Sidecar} sidecar
 * @param {Atelier.Tool} tool
 * @returns {Host.Undo}
 */
export function registerTool(ctx, sidecar, { name, description, parameters }) {
  return ctx.tools.register({
    name,
    description,
    parameters,
    output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
    isConcurrencySafe: () => true,
    execute: (args, { agent, signal }) =>
      sidecar.request(
        'tool',
        { name, conversation: agent && conversationOf(ctx, agent.session), body: JSON.stringify(args) },
        signal,
      ),
  })
}
