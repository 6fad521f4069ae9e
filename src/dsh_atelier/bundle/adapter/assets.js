/** Serves the page's modules. Routes under `/api/` are exact, so each file gets one. */
import { readdirSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { extname, join, sep } from 'node:path'
import { fileURLToPath } from 'node:url'

const FOLDER = fileURLToPath(new URL('../client', import.meta.url))
/** @type {Record<string, string>} */
const TYPES = { '.js': 'text/javascript', '.css': 'text/css' }

/** @param {Host.Context} ctx */
export function serveClient(ctx) {
  for (const file of readdirSync(FOLDER, { recursive: true, encoding: 'utf8' })) {
    const type = TYPES[extname(file)]
    if (!type) continue
    const headers = { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-cache' }
    ctx.connection.fetch.register({
      path: `/api/atelier/ui/${file.replaceAll(sep, '/')}`,
      methods: ['GET'],
      requestBody: 'buffered',
      fetch: async () => new Response(await readFile(join(FOLDER, file), 'utf8'), { headers }),
    })
  }
}
