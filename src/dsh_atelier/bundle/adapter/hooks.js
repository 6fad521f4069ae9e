/** Calling the sidecar's hooks, and passing their remarks on to the model. */
import { randomUUID } from 'node:crypto'

/**
 * @param {import('./sidecar.js').Sidecar} sidecar
 * @returns {(name: string, conversation: string, signal?: AbortSignal) => Promise<string>}
 */
export function hookCaller(sidecar) {
  let stopping = false
  sidecar.once('stopping', () => {
    stopping = true
  })
  // A failed hook changes nothing: the setup on disk still holds.
  return (name, conversation, signal) =>
    sidecar.request('hook', { name, conversation }, signal).catch((error) => {
      if (!signal?.aborted && !stopping) console.error(`dsh-atelier: ${name}: ${error}`)
      return ''
    })
}

/**
 * The model gets the text along with the tool's result.
 * @param {Host.Verdict} decision
 * @param {string | undefined} text
 */
export function withRemark(decision, text) {
  if (!text) return decision
  const notice = {
    id: randomUUID(),
    role: 'user',
    content: [{ type: 'text', text }],
    source: { kind: 'dsh-atelier' },
  }
  return { ...decision, additionalContexts: [...(decision.additionalContexts ?? []), notice] }
}
