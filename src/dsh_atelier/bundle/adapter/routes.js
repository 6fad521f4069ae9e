/** The sidecar's routes. DSH checks the login and the origin of everything under `/api/`. */
import { SidecarError } from './sidecar.js'

/**
 * @param {Host.Context} ctx
 * @param {import('./sidecar.js').Sidecar} sidecar
 * @param {Atelier.Route} route
 * @returns {Host.Undo}
 */
export function registerRoute(ctx, sidecar, { name, maxBytes }) {
  return ctx.connection.fetch.register({
    path: `/api/atelier/${name}`,
    methods: ['POST'],
    requestBody: 'streaming',
    async fetch(request) {
      try {
        const body = await readBody(request, maxBytes)
        return Response.json((await sidecar.request('route', { name, body }, request.signal)) ?? null)
      } catch (error) {
        if (error instanceof SidecarError)
          return Response.json({ error: error.text }, { status: error.status })
        return Response.json({ error: { en: String(error), zh: String(error) } }, { status: 500 })
      }
    },
  })
}

/**
 * @param {Request} request
 * @param {number} maxBytes
 */
async function readBody(request, maxBytes) {
  const chunks = []
  let size = 0
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length
    if (size > maxBytes) {
      const data = {
        en: `The request is larger than ${maxBytes} bytes.`,
        zh: `请求超过了 ${maxBytes} 字节。`,
      }
      throw new SidecarError({ code: 413, data })
    }
    chunks.push(chunk)
  }
  return new TextDecoder().decode(Buffer.concat(chunks))
}
