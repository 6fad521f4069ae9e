/** Tells open pages which answers are out of date, as one line of JSON each. `{}` means all of them. */

/**
 * @param {Host.Context} ctx
 * @param {import('./sidecar.js').Sidecar} sidecar
 */
export function serveEvents(ctx, sidecar) {
  /** @type {Set<ReadableStreamDefaultController<Uint8Array>>} */
  const listeners = new Set()
  /** @param {object} event */
  const encode = (event) => Buffer.from(`${JSON.stringify(event)}\n`)
  /** @param {object} event */
  const publish = (event) => {
    for (const listener of listeners) listener.enqueue(encode(event))
  }
  const publishAll = () => publish({})
  /** @param {ReadableStreamDefaultController<Uint8Array>} listener */
  const close = (listener) => listeners.delete(listener) && listener.close()

  ctx.effect(() => {
    sidecar.on('refresh', publish).on('declare', publishAll)
    return () => {
      sidecar.off('refresh', publish).off('declare', publishAll)
      listeners.forEach(close)
    }
  })
  ctx.connection.fetch.register({
    path: '/api/atelier/events',
    methods: ['GET'],
    requestBody: 'buffered',
    async fetch(request) {
      /** @type {ReadableStreamDefaultController<Uint8Array>} */
      let listener
      const stream = new ReadableStream({
        start(controller) {
          listener = controller
          listeners.add(listener)
          listener.enqueue(encode({}))
          // On a disconnect DSH aborts the request, but does not cancel the stream.
          request.signal.addEventListener('abort', () => close(listener))
        },
        cancel: () => void listeners.delete(listener),
      })
      // DSH neither compresses nor buffers this type.
      return new Response(stream, { headers: { 'content-type': 'text/event-stream' } })
    },
  })
}
