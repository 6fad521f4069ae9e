/**
 * A route that answers when a conversation's turn ends. DSH's own stream would tell that too, but following it
 * wakes the conversation and counts as showing it in a tab.
 */
import { EventEmitter, once } from 'node:events'

export const inject = ['connection']

// The caller then reads the transcript anyway, so an end that a reload made us miss costs only this long.
const LONGEST_WAIT_MS = 5000

export function apply(ctx) {
  const lastEnds = new Map()
  const ends = new EventEmitter()
  ctx.on('session/event', (session, event) => {
    if (event.type !== 'turn/end') return
    lastEnds.set(session.id, event.seq)
    ends.emit(session.id)
  })
  ctx.connection.fetch.register({
    path: '/api/rig/turn-end',
    methods: ['POST'],
    requestBody: 'buffered',
    async fetch(request) {
      const { id, after } = await request.json()
      if ((lastEnds.get(id) ?? -1) <= after) {
        await once(ends, id, { signal: AbortSignal.timeout(LONGEST_WAIT_MS) }).catch(() => {})
      }
      return Response.json(null)
    },
  })
}
