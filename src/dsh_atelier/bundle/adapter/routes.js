/** The sidecar's routes. DSH checks the login and the origin of everything under `/api/`. */
import { isUtf8 } from 'node:buffer'
import { SidecarError } from './sidecar.js'

const OWN_ROUTE_BYTES = 1024
const NO_ARGUMENTS = { en: 'Invalid request (it takes no arguments).', zh: '请求无效（不接受参数）。' }
const NOT_UTF8 = { en: 'Invalid JSON: the body is not UTF-8.', zh: 'JSON 无效：请求体不是 UTF-8 编码。' }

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
 * One that works without the sidecar, and takes no arguments.
 * @param {Host.Context} ctx
 * @param {string} name
 * @param {() => unknown} handler
 */
export function registerOwnRoute(ctx, name, handler) {
  ctx.connection.fetch.register({
    path: `/api/atelier/${name}`,
    methods: ['POST'],
    requestBody: 'streaming',
    fetch: ({ body }) =>
      respond(async () => {
        const text = await readBody(body?.values({ preventCancel: true }) ?? [], OWN_ROUTE_BYTES)
        if (!/^\s*(\{\s*\}\s*)?$/.test(text)) throw new SidecarError({ code: 400, data: NO_ARGUMENTS })
        return handler()
      }),
  })
}

/**
 * @param {import('./sidecar.js').Sidecar} sidecar
 * @param {Atelier.Route} route
 * @param {Chunks} chunks
 * @param {AbortSignal} [signal]
 */
export const answer = (sidecar, { name, maxBytes }, chunks, signal) =>
  respond(async () => sidecar.request('route', { name, body: await readBody(chunks, maxBytes) }, signal))

/** @param {() => Promise<unknown>} work */
async function respond(work) {
  try {
    return Response.json((await work()) ?? null)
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
  const bytes = Buffer.concat(read)
  if (!isUtf8(bytes)) throw new SidecarError({ code: 400, data: NOT_UTF8 })
  return new TextDecoder().decode(bytes)
}
