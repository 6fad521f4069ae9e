/** DSH tells the model to read an attached file with its tools. Under a closed preset it has none, so we quote it. */
import { randomUUID } from 'node:crypto'
import { readFile } from 'node:fs/promises'

const MOST_BYTES = 200_000

/**
 * @param {Host.Context} ctx
 * @param {import('./tool-limits.js').ToolLimits} toolLimits
 */
export function quoteAttachments(ctx, toolLimits) {
  /** @param {Host.Attachment} file */
  async function quote(file) {
    const path = file.bytes <= MOST_BYTES && ctx.get('attachments')?.fileHostPath(file)
    const bytes = path && (await readFile(path).catch(() => undefined))
    const name = JSON.stringify(file.name)
    return bytes && !bytes.includes(0)
      ? `The attached file ${name} reads:\n\n${new TextDecoder().decode(bytes)}`
      : `The attached file ${name} cannot be read in this chat, which takes text files up to ${MOST_BYTES} bytes. Tell the user so.`
  }

  ctx.on(
    'agent/pre-step',
    async ({ agent, messages }, next) => {
      const decision = await next()
      const files = messages.flatMap(({ content }) =>
        content.flatMap(({ type, attachment }) => (type === 'file' && attachment) || []),
      )
      if (!decision.messages || files.length === 0 || !toolLimits.closedList(agent)) return decision
      const content = (await Promise.all(files.map(quote))).map((text) => ({ type: 'text', text }))
      const source = { kind: 'dsh-atelier', form: 'notice', summary: 'Attached files' }
      return {
        ...decision,
        messages: [...decision.messages, { id: randomUUID(), role: 'user', content, source }],
      }
    },
    { prepend: false },
  )
}
