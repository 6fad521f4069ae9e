/** Tells the sidecar of the agent's file writes, while it asks for that. Otherwise a write waits for nothing. */
import { conversationOf } from './conversations.js'
import { fileWrittenBy } from './guard.js'
import { withRemark } from './hooks.js'

const UNCHECKED = {
  en: 'The editor has unsaved edits, and it could not be checked whether this file is among them.',
  zh: '编辑器中有未保存的改动，但无法确认是否涉及此文件。',
}
const MOST_EARLIER_CHARACTERS = 2_000_000

/**
 * @param {Host.Context} ctx
 * @param {import('./sidecar.js').Sidecar} sidecar
 */
export function reportWrites(ctx, sidecar) {
  let wanted = { on: false, insist: false }
  sidecar.on('watchWrites', (wish) => {
    wanted = wish
  })

  /**
   * @param {string} method
   * @param {Host.ToolCall} call
   * @param {object} [more]
   */
  async function tell(method, call, more) {
    const path = wanted.on && fileWrittenBy(ctx, call)
    if (!path || !call.agent) return undefined
    const conversation = conversationOf(ctx, call.agent.session)
    return sidecar
      .request(method, { conversation, path, ...more }, call.signal)
      .catch(() => (method === 'writing' && wanted.insist ? UNCHECKED : undefined))
  }

  ctx.on('tools/pre-execute', async (call, next) => {
    const decision = await next()
    /** @type {Atelier.Text | undefined} */
    const objection = ['allow', 'ask'].includes(decision.kind) ? await tell('writing', call) : undefined
    if (!objection || !call.agent) return decision
    // Where DSH may not ask, it would refuse without giving the model our reason.
    const canAsk = ctx.get('approval')?.effectivePolicy(call.agent.session) === 'ask'
    return canAsk
      ? { kind: 'ask', reason: objection.en, displayReason: objection }
      : { kind: 'deny', reason: `${objection.en} Ask the user to save or discard them first.` }
  })

  ctx.on('tools/post-execute', async (call, { isError, value }, next) => {
    const decision = await next()
    if (isError) return decision
    // DSH gives no earlier text for a new file, nor for a very large one.
    const earlier = value?.operation === 'create' ? '' : value?.before
    const before = typeof earlier === 'string' && earlier.length <= MOST_EARLIER_CHARACTERS ? earlier : null
    return withRemark(decision, await tell('written', call, { before }))
  })
}
