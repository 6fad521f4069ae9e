/**
 * Hears which answers are out of date. A browser allows six connections to an origin,
 * so one visible tab holds the stream and passes it on to the others.
 */
import { send } from './api.js'
import { refresh } from './query.js'

const NAME = `dsh-atelier:${new URL(document.baseURI).pathname}`
const RECONNECT_MS = 1000

/** @returns {() => void} The undo. */
export function listen() {
  const mounted = new AbortController()
  const tabs = new BroadcastChannel(NAME)
  let visible = new AbortController()

  /** @param {Atelier.Refresh} event */
  const hear = (event) => !document.hidden && refresh(event)
  tabs.onmessage = ({ data }) => hear(data)

  function followVisibility() {
    visible.abort()
    if (document.hidden) return
    visible = new AbortController()
    const signal = AbortSignal.any([visible.signal, mounted.signal])
    const hold = () =>
      keepReading(signal, (event) => {
        tabs.postMessage(event)
        hear(event)
      })
    refresh({})
    // Browsers give no locks to a page served over plain HTTP from another machine.
    if (navigator.locks) navigator.locks.request(NAME, { signal }, hold).catch(() => {})
    else void hold()
  }

  document.addEventListener('visibilitychange', followVisibility, { signal: mounted.signal })
  window.addEventListener('focus', () => refresh({}), { signal: mounted.signal })
  followVisibility()
  return () => {
    mounted.abort()
    tabs.close()
  }
}

/**
 * @param {AbortSignal} signal
 * @param {(event: Atelier.Refresh) => void} onEvent
 */
async function keepReading(signal, onEvent) {
  while (!signal.aborted) {
    // However it ends, the next stream begins by calling everything out of date.
    await read(signal, onEvent).catch(() => {})
    if (!signal.aborted) await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS))
  }
}

/** @type {typeof keepReading} */
async function read(signal, onEvent) {
  const response = await send('events', { signal })
  if (!response.ok || !response.body) return
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader()
  let unfinished = ''
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split('\n')
    unfinished = lines.pop() ?? ''
    for (const line of lines) onEvent(JSON.parse(line))
  }
}
