/** A route's second path, outside `/api/`. DSH guards nothing there by itself. */
import { answer } from './routes.js'

/**
 * @param {Host.Context} ctx
 * @param {import('./sidecar.js').Sidecar} sidecar
 * @param {Atelier.Route} route
 * @returns {Host.Undo[]}
 */
export function registerAlias(ctx, sidecar, route) {
  if (!route.alias) return []
  const [method, path] = route.alias.split(' ')
  /** @type {Host.WebHandler} */
  async function handler(request, response) {
    const rejection =
      ctx.connection.requestRejection(request) ?? (request.method === method ? undefined : 405)
    if (rejection) {
      response.writeHead(rejection, { allow: method }).end()
      return
    }
    const reply = await answer(sidecar, route, request.iterator({ destroyOnReturn: false }))
    const headers = {
      'content-type': 'application/json',
      ...(!request.readableEnded && { connection: 'close' }),
    }
    response.writeHead(reply.status, headers).end(await reply.text())
  }
  return [ctx.effect(() => ctx.webServer.register({ kind: 'exact', path, handler }))]
}
