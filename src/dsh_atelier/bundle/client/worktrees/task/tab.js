/** The right-sidebar tab in which a conversation's space is reviewed and landed. */
import { button, problemLine } from '../../shared/controls.js'
import { BranchIcon, Button, html, React, RefreshIcon, SegmentedControl, Tag } from '../../shared/dsh.js'
import { say, useLanguage } from '../../shared/language.js'
import { refresh, useQuery } from '../../shared/query.js'
import { sendMessage } from '../../shared/session.js'
import { Status, useActing } from './act.js'
import { Actions } from './actions.js'
import { Changes, Commits, empty } from './changes.js'
import { Checkpoints } from './checkpoints.js'
import { Commands } from './commands.js'
import { words } from './words.js'

export const TASK_TAB = 'atelier-task'
const SECTIONS = /** @type {const} */ (['changes', 'commits', 'checkpoints', 'commands'])

/**
 * @param {Page.Context} ctx
 * @param {(typeof SECTIONS)[number]} [section]
 */
export const openTask = (ctx, section) =>
  ctx.get('sidebarRight')?.openTab(TASK_TAB, { params: { section, at: Date.now() } })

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
  const checkpointFailure = useQuery('worktrees/checkpoint-failures').data?.[space]
  const asked = useTabInfo().tab.navigation.params
  const [section, setSection] = React.useState(asked?.section ?? 'changes')
  React.useEffect(() => void (asked?.section && setSection(asked.section)), [asked?.section, asked?.at])

  /** @param {import('./act.js').Ended} ended */
  async function resolve({ route, body }) {
    const request = await (route === 'apply'
      ? acting.run('resolve-apply')
      : acting.run('resolve-merge', { into: body.into }))
    // If it cannot be sent, the request stays in view to be copied.
    if (request?.done && (await sendMessage(ctx, sessionId, say(request.summary)))) acting.clear()
  }

  if (!task) return failure ? problemLine(failure.text) : empty(words.loading)
  const status = html`<${Status} acting=${acting} onResolve=${inside ? resolve : undefined} />`
  if (!task.review) {
    return html`<${React.Fragment}>
      ${status} ${empty(task.whereabouts === 'removed' ? words.isRemoved : words.isMissing)}
      <div className="atelier-empty">${button(words.restore, () => acting.run('restore'), { disabled: acting.busy })}</div>
    <//>`
  }
  const { review } = task
  const counts = { changes: task.counts.files, commits: review.ahead, checkpoints: 0, commands: 0 }
  const options = SECTIONS.map((value) => ({
    value,
    label: `${say(words[value])} ${counts[value] || ''}`.trim(),
  }))
  const locked = acting.busy || running
  const parts = { space, task, review, acting, locked }
  const warnings = [
    review.operation && words.operation(review.operation),
    review.inherited > 0 && words.inheritedCommits(review),
    checkpointFailure && words.checkpointFailedWith(checkpointFailure),
    ...task.damage,
  ]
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
    <${Actions} ...${parts} />
    ${running && html`<p className="atelier-caption">${say(words.turnRunning)}</p>`}
    ${warnings.map((text) => text && html`<p key=${text.en} className="atelier-caption atelier-warning">${say(text)}</p>`)}
    ${problemLine(failure?.text)} ${status}
    <${SegmentedControl} id="atelier-task" label=${say(words.task)} value=${section} options=${options} onChange=${setSection} />
    ${section === 'changes' && html`<${Changes} ...${parts} />`}
    ${section === 'commits' && html`<${Commits} commits=${review.commits} count=${review.ahead} />`}
    ${section === 'checkpoints' && html`<${Checkpoints} space=${space} checkpoints=${task.checkpoints} acting=${acting} locked=${locked} />`}
    ${section === 'commands' && html`<${Commands} space=${space} />`}
  <//>`
}
