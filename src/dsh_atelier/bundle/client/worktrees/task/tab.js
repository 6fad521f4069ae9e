/** The right-sidebar tab in which a conversation's space is reviewed and landed. */
import { button, problemLine } from '../../shared/controls.js'
import { BranchIcon, Button, html, React, RefreshIcon, SegmentedControl, Tag } from '../../shared/dsh.js'
import { formatAge } from '../../shared/format.js'
import { say, useLanguage } from '../../shared/language.js'
import { refresh, useQuery } from '../../shared/query.js'
import { sendMessage } from '../../shared/session.js'
import { Names, Status, useActing } from './act.js'
import { Actions } from './actions.js'
import { Checkpoints } from './checkpoints.js'
import { Commands } from './commands.js'
import { FileList } from './files.js'
import { words } from './words.js'

export const TASK_TAB = 'atelier-task'
const SECTIONS = /** @type {const} */ (['changes', 'commits', 'checkpoints', 'commands'])

/**
 * @param {Page.Context} ctx
 * @param {(typeof SECTIONS)[number]} [section]
 */
export const openTask = (ctx, section) =>
  ctx.get('sidebarRight')?.openTab(TASK_TAB, { params: { section, at: Date.now() } })

/** @param {Atelier.Text} text */
const empty = (text) => html`<p className="atelier-empty" role="status">${say(text)}</p>`

/** @param {Page.TabProps} props */
export function TaskTab(props) {
  useLanguage()
  const { data: state, failure } = useQuery('worktrees/state', { conversation: props.sessionId })
  if (!props.useTabInfo().tab.visible) return null
  return html`<div className="atelier-task">
    ${state?.space ? html`<${Task} key=${state.space} ...${props} space=${state.space} inside=${state.mode === 'active'} />` : empty(failure?.text ?? (state ? words.noSpace : words.loading))}
  </div>`
}

/** @param {Page.TabProps & {space: string, inside: boolean}} props */
function Task({ ctx, sessionId, space, inside, useChat, useSession, useTabInfo }) {
  // Each new row of the conversation may follow a tool that changed files.
  const rows = useChat((chat) => chat.order.length)
  const { data: task, failure } = useQuery('worktrees/review', { space }, rows)
  const running = useSession((session) => session.running) && inside
  const acting = useActing(space)
  const asked = useTabInfo().tab.navigation.params
  const [section, setSection] = React.useState(asked?.section ?? 'changes')
  React.useEffect(() => void (asked?.section && setSection(asked.section)), [asked?.section, asked?.at])

  /** @param {import('./act.js').Ended} ended */
  async function resolve({ route, body }) {
    const request = await (route === 'apply'
      ? acting.run('resolve-apply')
      : acting.run('resolve-merge', { into: body.into }))
    // If it cannot be sent, the request stays in view to be copied.
    if (request && !request.conflicts?.length && (await sendMessage(ctx, sessionId, say(request.summary))))
      acting.clear()
  }

  if (!task) return failure ? problemLine(failure.text) : empty(words.loading)
  const { review } = task
  const status = html`<${Status} acting=${acting} onResolve=${inside ? resolve : undefined} />`
  if (!review) {
    return html`<${React.Fragment}>
      ${status} ${empty(task.whereabouts === 'removed' ? words.isRemoved : words.isMissing)}
      <div className="atelier-empty">${button(words.restore, () => acting.run('restore'), { disabled: acting.busy })}</div>
    <//>`
  }
  const counts = { changes: review.files.length, commits: review.ahead, checkpoints: 0, commands: 0 }
  const options = SECTIONS.map((value) => ({
    value,
    label: `${say(words[value])} ${counts[value] || ''}`.trim(),
  }))
  const locked = acting.busy || running
  return html`<${React.Fragment}>
    <header>
      <${BranchIcon} size=${16} />
      <h3 className="atelier-clip" title=${task.name}>${review.branch ?? task.name}</h3>
      ${review.landed === 'merged' && html`<${Tag} tone="success">${say(words.merged)}<//>`}
      <${Button} size="sm" className="atelier-header-button" aria-label=${say(words.refresh)} onClick=${() => refresh({ route: 'worktrees/review' })}>
        <${RefreshIcon} size=${14} />
      <//>
    </header>
    <p className="atelier-caption">${say(words.standing(review))}</p>
    <${Actions} space=${space} task=${task} review=${review} acting=${acting} locked=${locked} />
    ${running && html`<p className="atelier-caption">${say(words.turnRunning)}</p>`}
    ${review.operation && html`<p className="atelier-caption atelier-warning">${say(words.operation(review.operation))}</p>`}
    ${problemLine(failure?.text)} ${status}
    <${SegmentedControl} id="atelier-task" label=${say(words.task)} value=${section} options=${options} onChange=${setSection} />
    ${section === 'changes' && html`<${Changes} space=${space} review=${review} />`}
    ${section === 'commits' && html`<${Commits} review=${review} />`}
    ${section === 'checkpoints' && html`<${Checkpoints} space=${space} checkpoints=${task.checkpoints} acting=${acting} locked=${locked} />`}
    ${section === 'commands' && html`<${Commands} space=${space} />`}
  <//>`
}

/** @param {{space: string, review: Atelier.Review}} props */
const Changes = ({ space, review }) => html`<section>
  ${review.files.length ? html`<${FileList} space=${space} files=${review.files} />` : empty(words.noChanges)}
  ${review.left_out.length > 0 && html`<p className="atelier-caption">${say(words.leftOut)}</p><${Names} names=${review.left_out} />`}
</section>`

/** @param {{review: Atelier.Review}} props */
const Commits = ({ review: { commits, ahead } }) => html`<section>
  ${!commits.length && empty(words.noCommits)}
  <ul className="atelier-rows">
    ${commits.map(
      ({ id, subject, at }) => html`<li key=${id} className="atelier-row">
        <code>${id.slice(0, 8)}</code>
        <span className="atelier-clip" title=${subject}>${subject}</span>
        <time dateTime=${at}>${formatAge(at)}</time>
      </li>`,
    )}
  </ul>
  ${ahead > commits.length && empty(words.more(ahead - commits.length))}
</section>`
