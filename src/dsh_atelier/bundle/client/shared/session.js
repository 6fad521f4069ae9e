/** Acting in a conversation as the user would. */

/**
 * @template Result
 * @param {Page.Context} ctx
 * @param {string} conversation
 * @param {(session: Page.Session) => Promise<Result>} act
 */
export async function withSession(ctx, conversation, act) {
  const held = ctx.get('sessions')?.retain(conversation, { source: 'dsh-atelier' })
  try {
    return held && (await act(held.binding.session))
  } finally {
    held?.release()
  }
}

/**
 * Resolves to whether it was accepted.
 * @param {Page.Context} ctx
 * @param {string} conversation
 * @param {string} text
 */
export const sendMessage = (ctx, conversation, text) =>
  withSession(ctx, conversation, (session) => session.prompt([{ type: 'text', text }], 'queue')).then(
    (answer) => Boolean(answer?.ok),
    () => false,
  )
