/**
 * What has happened in the conversation since the dialog opened. We draw the rows ourselves:
 * embedding DSH's own chat would take the main view's input away from it.
 */
import { button } from '../shared/controls.js'
import { html, MarkdownText, React } from '../shared/dsh.js'
import { say } from '../shared/language.js'
import { words } from './words.js'

/** @param {Page.SessionProps} props */
export function Transcript({ sessionId, useChat, useSession, useSessionStatus }) {
  const order = useChat((chat) => chat.order)
  const nodes = useChat((chat) => chat.nodes)
  // `nodes` keeps its identity as it changes, so this is what redraws us while text streams.
  useChat((chat) => chat.legacy.partial)
  const running = useSession((session) => session.running)
  const pending = useSessionStatus((statuses) => statuses.get(sessionId)?.pendingInteraction)
  const [earlier] = React.useState(() => new Set(order))

  const list = React.useRef(/** @type {HTMLElement | null} */ (null))
  const atEnd = React.useRef(true)
  React.useLayoutEffect(() => {
    if (atEnd.current) list.current?.scrollTo(0, list.current.scrollHeight)
  })
  /** @param {React.UIEvent} event */
  function onScroll({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) {
    atEnd.current = scrollHeight - scrollTop - clientHeight < 24
  }

  const all = order.flatMap((key) => nodes.get(key) ?? [])
  const call = all.map((node) => node.data.root).find((root) => root && root.callId === pending?.callId)
  return html`<${React.Fragment}>
    <div className="atelier-ask-rows" role="log" ref=${list} onScroll=${onScroll}>
      ${order.filter((key) => !earlier.has(key)).map((key) => html`<${Row} key=${key} node=${nodes.get(key)} />`)}
      ${running && !pending && html`<small>${say(words.working)}</small>`}
    </div>
    ${pending && (pending.kind === 'approval' ? html`<${Approval} key=${pending.key} request=${pending} call=${call} />` : html`<small>${say(words.answerInChat)}</small>`)}
  <//>`
}

/** @param {{node: Page.ChatNode | undefined}} props */
function Row({ node }) {
  const { content = [], blocks = [], root, status, message } = node?.data ?? {}
  if (node?.kind === 'user')
    return html`<p className="atelier-ask-user">${content.map((block) => block.text).join('\n')}</p>`
  if (node?.kind === 'turn-error') return html`<p className="atelier-problem" role="alert">${message}</p>`
  if (root)
    return html`<small className="atelier-clip">${(root.call ?? root).name} ${summaryOf(root)}</small>`
  const labels = {
    code: { copyLabel: say(words.copy), copiedLabel: say(words.copied) },
    footnotes: say(words.footnotes),
  }
  return blocks.map(({ kind, text }, index) => {
    if (kind === 'text')
      return html`<${MarkdownText} key=${index} text=${text} streaming=${status === 'running'} labels=${labels} />`
    return (
      kind === 'reasoning' &&
      html`<details key=${index}><summary>${say(words.thinking)}</summary>${text}</details>`
    )
  })
}

/** @param {Page.ToolCall | undefined} call */
function argumentsOf(call) {
  try {
    return JSON.parse((call?.call ?? call)?.argsRaw ?? '{}') ?? {}
  } catch {
    return {}
  }
}

/** @param {Page.ToolCall} call */
function summaryOf(call) {
  const { description, file_path, path } = argumentsOf(call)
  return String(description ?? file_path ?? path ?? '')
}

/**
 * The same request as on DSH's own card, so whichever is answered first clears both.
 * @param {{request: Page.Interaction, call: Page.ToolCall | undefined}} props
 */
function Approval({ request, call }) {
  const { command, description: _, justification: __, ...rest } = argumentsOf(call)
  const shown = [
    command,
    ...Object.entries(rest).map(
      ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
    ),
  ]
  /** @param {string} outcome */
  const answer = (outcome) => () => request.answer(outcome).catch(() => {})
  return html`<section className="atelier-ask-approval" role="alert">
    <div>${request.toolName}: ${request.displayReason ? say({ zh: request.displayReason.en, ...request.displayReason }) : request.reason}</div>
    <pre>${shown.filter(Boolean).join('\n')}</pre>
    <div>${button(words.reject, answer('rejected'))} ${button(words.allowOnce, answer('allowed-once'), { variant: 'primary' })}</div>
  </section>`
}
