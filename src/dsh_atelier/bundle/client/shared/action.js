/** A call that the user started, as React state. */
import { call } from './api.js'
import { React } from './dsh.js'

/** @typedef {ReturnType<typeof useAction>} Action */

/** @param {string} [conversation] */
export function useAction(conversation) {
  const [pending, setPending] = React.useState(/** @type {AbortController | null} */ (null))
  const [problem, setProblem] = React.useState(/** @type {Atelier.Text | null} */ (null))

  /**
   * @param {string} route
   * @param {object} [body]
   * @returns {Promise<{result: any} | undefined>} Nothing after a failure or a cancel.
   */
  async function run(route, body) {
    const controller = new AbortController()
    setPending(controller)
    setProblem(null)
    try {
      return { result: await call(route, { conversation, ...body }, controller.signal) }
    } catch (failure) {
      if (!controller.signal.aborted) setProblem(/** @type {import('./api.js').Failure} */ (failure).text)
      return undefined
    } finally {
      setPending((latest) => (latest === controller ? null : latest))
    }
  }

  return {
    run,
    problem,
    busy: Boolean(pending),
    cancel: () => pending?.abort(),
    clear: () => setProblem(null),
  }
}
