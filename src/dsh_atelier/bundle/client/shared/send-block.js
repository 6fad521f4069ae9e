/** Keeps a message from overtaking a choice that was made before it. */
import { React } from './dsh.js'
import { say } from './language.js'

const REASON = { en: 'Switching…', zh: '正在切换…' }

/**
 * @param {Page.Context} ctx
 * @param {string} conversation
 * @param {boolean} blocked
 */
export function useSendBlock(ctx, conversation, blocked) {
  React.useLayoutEffect(() => {
    const blocks = ctx.get('conversation')?.blocks
    // There is one block per conversation, and another plugin may hold it.
    if (!blocked || !blocks || blocks.storeFor(conversation).getSnapshot()) return undefined
    blocks.set(conversation, { reason: say(REASON) })
    return () => blocks.set(conversation, undefined)
  }, [ctx, conversation, blocked])
}
