/** The sidecar's routes. DSH checks the login and the origin of everything under `/api/`. */
import { SidecarError } from './sidecar.js'

/** @typedef {AsyncIterable<Uint8Array> | Uint8Array[]} Chunks */

/**
 * @param {Host.Context} ctx
 * @param {import('./sidecar.js').Sidecar} sidecar
 * @param {Atelier.Route} route
 * @returns {Host.Undo}
 */
export function registerRoute(ctx, sidecar, route) {
  return ctx.connection.fetch.register({
    path: `/api/atelier/${route.name}`,
    methods: ['POST'],
    requestBody: 'streaming',
    fetch: ({ body, signal }) => answer(sidecar, route, body?.values({ preventCancel: true }) ?? [], signal),
  })
}

/**
 * @param {import('./sidecar.js').Sidecar} sidecar
 * @param {Atelier.Route} route
 * @param {Chunks} chunks
 * @param {AbortSignal} [signal]
 */
export async function answer(sidecar, { name, maxBytes }, chunks, signal) {
  try {
    const body = await readBody(chunks, maxBytes)
    return Response.json((await sidecar.request('route', { name, body }, signal)) ?? null)
  } catch (error) {
    if (error instanceof SidecarError) return Response.json({ error: error.text }, { status: error.status })
    return Response.json({ error: { en: String(error), zh: String(error) } }, { status: 500 })
  }
}

/**
 * @param {Chunks} chunks
 * @param {number} maxBytes
 */
async function readBody(chunks, maxBytes) {
  const read = []
  let size = 0
  for await (const chunk of chunks) {
    size += chunk.length
    if (size > maxBytes) {
      const data = {
        en: `The request is larger than ${maxBytes} bytes.`,
        zh: `请求超过了 ${maxBytes} 字节。`,
      }
      throw new SidecarError({ code: 413, data })
    }
    read.push(chunk)
  }
  return new TextDecoder().decode(Buffer.concat(read))
}
