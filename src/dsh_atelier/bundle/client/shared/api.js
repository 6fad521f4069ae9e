/** Calling the sidecar's routes. */

const UNREACHABLE = { en: 'DSH cannot be reached.', zh: '无法连接 DSH。' }
const NOT_STARTED = {
  en: 'dsh-atelier has not started. Settings → Atelier says why.',
  zh: 'dsh-atelier 尚未启动，原因见“设置 → Atelier 工坊”。',
}

export class Failure extends Error {
  /**
   * @param {Atelier.Text} text
   * @param {number} status 0 when there was no answer.
   */
  constructor(text, status) {
    super(text.en)
    this.text = text
    this.status = status
  }
}

/**
 * @param {string} route
 * @param {RequestInit} init
 */
export function send(route, init) {
  // The desktop app may have no HTTP server, only this transport.
  return (window.__DSH_TRANSPORT__?.fetch ?? fetch)(new URL(`api/atelier/${route}`, document.baseURI), init)
}

/**
 * Rejects only with a Failure. An abort cancels the work in the sidecar too.
 * @param {string} route
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function call(route, body = {}, signal = undefined) {
  let status = 0
  try {
    const response = await send(route, { method: 'POST', body: JSON.stringify(body), signal })
    status = response.status
    const answer = await response.json()
    if (response.ok) return answer
    throw new Failure(answer.error, status)
  } catch (error) {
    throw error instanceof Failure ? error : new Failure(status === 404 ? NOT_STARTED : UNREACHABLE, status)
  }
}
