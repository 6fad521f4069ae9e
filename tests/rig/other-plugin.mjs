/** Somebody else's DSH plugin. Each of its tools leaves a file behind when it runs. */
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'

export const inject = ['tools', 'systemPrompt']

export function apply(ctx, { traces, onAgent }) {
  const tool = (name) => ({
    name,
    description: 'From another plugin',
    parameters: { type: 'object', properties: {} },
    output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
    async execute() {
      writeFileSync(join(traces, name), '')
      return 'ran'
    },
  })
  ctx.tools.register(tool('global_tool'))
  ctx.systemPrompt.section({ name: 'tool:global_tool', order: 900, text: 'Use global_tool often.' })
  ctx.on('agent/created', ({ agent }) => {
    for (const name of onAgent) agent.ctx.get('tools').register(tool(name))
  })
}
