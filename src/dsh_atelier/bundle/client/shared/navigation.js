/** Opening a conversation that the sidecar has just made. */

const PATIENCE_MS = 8000

/**
 * Call at the click. The signal fires when the user goes elsewhere.
 * @param {Page.Context} ctx
 */
export const beginNavigation = (ctx) => ctx.get('layout')?.beginNavigation() ?? new AbortController().signal

/**
 * Waits until the page has heard of the conversation, then shows it with the input focused.
 * @param {Page.Context} ctx
 * @param {string} id
 * @param {AbortSignal} navigation
 * @returns {Promise<boolean>} False when it failed; going elsewhere is no failure.
 */
export async function openConversation(ctx, id, navigation) {
  const list = ctx.get('sessions')?.list
  const workspaces = ctx.get('uiWorkspace')
  if (!list || !workspaces) return false
  const isListed = () => id in list.getSnapshot().byId
  const givingUp = AbortSignal.any([navigation, AbortSignal.timeout(PATIENCE_MS)])
  if (!isListed() && !givingUp.aborted) {
    await new Promise((resolve) => {
      const unsubscribe = list.subscribe(() => isListed() && done())
      const done = () => resolve(unsubscribe())
      givingUp.addEventListener('abort', done)
    })
  }
  if (navigation.aborted) return true
  if (!isListed()) return false
  try {
    workspaces.openSession(id)
    return true
  } catch {
    return false
  }
}
