/** The Tasks page: every space of every repository. */
import { useAction } from '../../shared/action.js'
import { button, problemLine, TextInput } from '../../shared/controls.js'
import { html, React, Tag } from '../../shared/dsh.js'
import { formatAge, formatSize } from '../../shared/format.js'
import { say, useLanguage } from '../../shared/language.js'
import { beginNavigation, openConversation } from '../../shared/navigation.js'
import { usePages } from '../../shared/pages.js'
import { useQuery } from '../../shared/query.js'
import { Status, useActing } from './act.js'
import { PurgeDialog, RemoveDialog } from './remove.js'
import { words } from './words.js'

const PER_PAGE = 20

/** @param {string} path */
const lastPart = (path) => path.split(/[\\/]/).pop()

/** @param {Pick<Page.SessionProps, 'ctx' | 'useSessions'>} props */
export function TasksPage({ ctx, useSessions }) {
  useLanguage()
  const { data: all, failure } = useQuery('worktrees/tasks')
  const sessions = useSessions(({ byId }) => byId)
  const [search, setSearch] = React.useState('')
  const [asked, setAsked] = React.useState(/** @type {Atelier.TaskRow | null} */ (null))
  const acting = useActing()
  const opening = useAction()

  /** @param {Atelier.TaskRow} row */
  const conversationOf = (row) => row.conversations.findLast((id) => sessions[id])
  /** @param {Atelier.TaskRow} row */
  const titleOf = (row) => sessions[conversationOf(row) ?? '']?.displayTitle || row.name
  const matching = (all ?? []).filter((row) =>
    [titleOf(row), row.name, row.branch, row.source]
      .join(' ')
      .toLowerCase()
      .includes(search.trim().toLowerCase()),
  )
  const { shown, pager } = usePages(matching, PER_PAGE)
  const ids = shown.map(({ id }) => id)
  const details = useQuery('worktrees/details', { ids }).data
  const sizes = useQuery('worktrees/size', { ids }).data

  /** @param {Atelier.TaskRow} row */
  async function open(row) {
    const navigation = beginNavigation(ctx)
    const id = conversationOf(row) ?? (await opening.run('worktrees/converse', { space: row.id }))?.result
    if (id) await openConversation(ctx, id, navigation)
  }
  const quiet = /** @type {const} */ ({ variant: 'ghost', disabled: acting.busy || opening.busy })
  const none = !all ? words.loading : all.length ? words.noMatch : words.noTasks

  return html`<div className="atelier-tasks">
    <div>
      <header>
        <h1>${say(words.tasks)}</h1>
        ${Boolean(all?.length) && html`<${TextInput} label=${words.search} value=${search} onChange=${setSearch} />`}
      </header>
      ${problemLine(failure?.text ?? opening.problem)} <${Status} acting=${acting} />
      ${!shown.length && !failure && html`<p className="atelier-empty" role="status">${say(none)}</p>`}
      <ul>
        ${shown.map(
          (row) => html`<li key=${row.id}>
            <div>
              <header>
                <h2 className="atelier-clip" title=${row.path}>${titleOf(row)}</h2>
                <${Standing} row=${row} details=${details?.[row.id]} />
              </header>
              <${Facts} row=${row} details=${details?.[row.id]} size=${sizes?.[row.id]} />
            </div>
            ${row.whereabouts === 'present' ? button(conversationOf(row) ? words.openChat : words.startChat, () => open(row), quiet) : button(words.restore, () => acting.run('restore', { space: row.id }), quiet)}
            ${button(row.whereabouts === 'removed' ? words.purgeSpace : words.removeRow, () => setAsked(row), quiet)}
          </li>`,
        )}
      </ul>
      ${pager}
    </div>
    ${asked && html`<${asked.whereabouts === 'removed' ? PurgeDialog : RemoveDialog} space=${asked.id} name=${titleOf(asked)} acting=${acting} onClose=${() => setAsked(null)} />`}
  </div>`
}

/** @param {{row: Atelier.TaskRow, details?: Atelier.TaskDetails}} props */
function Standing({ row, details }) {
  if (row.whereabouts !== 'present') return html`<${Tag}>${say(words[row.whereabouts])}<//>`
  if (details?.landed === 'merged') return html`<${Tag} tone="success">${say(words.merged)}<//>`
  return details?.landed === 'open' && html`<${Tag} tone="info">${say(words.unmerged)}<//>`
}

/** @param {{row: Atelier.TaskRow, details?: Atelier.TaskDetails, size?: number}} props */
function Facts({ row, details, size }) {
  const facts = [
    lastPart(row.source),
    (details ?? row).branch ?? say(words.detached),
    row.whereabouts === 'present' && (details ? say(details.problem ?? words.changed(details)) : '…'),
    formatAge(row.created_at),
    size === undefined ? '…' : formatSize(size),
  ]
  return html`<p className="atelier-caption">${facts.filter(Boolean).join(' · ')}</p>`
}
