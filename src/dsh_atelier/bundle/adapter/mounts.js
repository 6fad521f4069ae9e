/** Serves a local socket under a path of DSH's own server, behind its login and origin check. */
import { request as forward } from 'node:http'
import { connect } from 'node:net'
import { pipeline } from 'node:stream'

/** @typedef {{path: string, socket: string | null, upgrade: string, inert: string}} Mount */

/**
 * @param {Host.Context} ctx
 * @param {import('./sidecar.js').Sidecar} sidecar
 */
export function serveMounts(ctx, sidecar) {
  /** @type {Map<string, {socket: string, undo: Host.Undo[]}>} */
  const mounted = new Map()
  /** @param {string} path */
  function unmount(path) {
    for (const undo of mounted.get(path)?.undo ?? []) undo()
    mounted.delete(path)
  }
  const unmountAll = () => [...mounted.keys()].forEach(unmount)

  /** @param {Mount} mount */
  function update({ path, socket, upgrade, inert }) {
    if (mounted.get(path)?.socket === socket) return
    unmount(path)
    if (!socket) return
    const undo = [
      ctx.webServer.register({ kind: 'prefix', path, handler: proxy(ctx, socket, inert) }),
      ctx.webServer.registerUpgrade({ path: `${path}/${upgrade}`, handler: tunnel(ctx, socket) }),
    ]
    mounted.set(path, { socket, undo })
  }

  ctx.effect(() => {
    sidecar.on('mount', update).on('down', unmountAll)
    return () => {
      sidecar.off('mount', update).off('down', unmountAll)
      unmountAll()
    }
  })
}

/**
 * DSH's login is no business of what is mounted.
 * @param {import('node:http').IncomingMessage} request
 */
const headersOf = ({ headers: { cookie: _, ...headers } }) => headers

/**
 * @param {Host.Context} ctx
 * @param {string} socketPath
 * @param {string} inert Answers for URLs with this in them may not run as pages of DSH's origin.
 * @returns {Host.WebHandler}
 */
const proxy = (ctx, socketPath, inert) => async (request, response) => {
  const rejection = ctx.connection.requestRejection(request)
  if (rejection) return void response.writeHead(rejection).end()
  const { method, url: path = '' } = request
  const spelt = path.replace(/%([0-9a-f]{2})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
  const sandbox = spelt.includes(inert) && {
    'content-security-policy': 'sandbox',
    'x-content-type-options': 'nosniff',
  }
  const upstream = forward({ socketPath, method, path, headers: headersOf(request) }, (answer) => {
    response.writeHead(answer.statusCode ?? 502, { ...answer.headers, ...sandbox })
    pipeline(answer, response, () => {})
  })
  upstream.on('error', () => (response.headersSent ? response.destroy() : response.writeHead(502).end()))
  request.pipe(upstream)
}

/**
 * @param {Host.Context} ctx
 * @param {string} socketPath
 * @returns {Host.UpgradeHandler}
 */
const tunnel = (ctx, socketPath) => (request, socket, head) => {
  socket.on('error', () => {})
  const rejection = ctx.connection.requestRejection(request)
  if (rejection) return void socket.end(`HTTP/1.1 ${rejection} Refused\r\nConnection: close\r\n\r\n`)
  const upstream = connect(socketPath)
  const lines = Object.entries(headersOf(request)).map(([name, value]) => `${name}: ${value}\r\n`)
  upstream.write(`${request.method} ${request.url} HTTP/1.1\r\n${lines.join('')}\r\n`)
  upstream.write(head)
  pipeline(socket, upstream, socket, () => {})
}
