/** The branch chip of a new conversation, and its menu. */
import { useAction } from '../shared/action.js'
import { Chip } from '../shared/chip.js'
import { BranchIcon, DownloadIcon, html, PlusIcon, React } from '../shared/dsh.js'
import { say } from '../shared/language.js'
import { Picker } from '../shared/picker.js'
import { useQuery } from '../shared/query.js'
import { branchRows, shortName } from './branch-rows.js'
import { branchLabel } from './mode.js'
import { words } from './words.js'

/**
 * @typedef {object} Props
 * @property {string} conversation
 * @property {Atelier.WorktreeState} state
 * @property {import('../shared/action.js').Action} choosing
 */

/** @param {Props} props */
export function BranchChip(props) {
  const anchor = React.useRef(null)
  const [open, setOpen] = React.useState(false)
  // Kept here, so that a pull outlives the menu and its outcome is there on the next opening.
  const pull = usePull(props.conversation)
  function close() {
    setOpen(false)
    props.choosing.clear()
    pull.forget()
  }
  return html`<span ref=${anchor}>
    <${Chip}
      picker
      name=${say(words.branch)}
      icon=${BranchIcon}
      label=${branchLabel(props.state)}
      hint=${say(words.branchHint)}
      open=${open}
      onClick=${() => (open ? close() : setOpen(true))}
    />
    ${open && html`<${BranchMenu} ...${props} anchor=${anchor} pull=${pull} onClose=${close} />`}
  </span>`
}

/** @param {string} conversation */
function usePull(conversation) {
  const action = useAction(conversation)
  const [outcome, setOutcome] = React.useState(/** @type {Atelier.PullResult | undefined} */ (undefined))
  function forget() {
    action.clear()
    setOutcome(undefined)
  }
  async function start() {
    forget()
    setOutcome((await action.run('worktrees/pull'))?.result)
  }
  return { ...action, outcome, start, forget }
}

/** @param {Props & {anchor: React.RefObject<HTMLElement>, pull: ReturnType<typeof usePull>, onClose: () => void}} props */
function BranchMenu({ conversation, state, choosing, anchor, pull, onClose }) {
  const { data: branches, failure } = useQuery('worktrees/branches', { conversation })
  const dirty = useQuery('worktrees/dirty', { conversation }).data
  const progress = useQuery('worktrees/pull-progress', { conversation }).data
  const [query, setQuery] = React.useState('')
  const [naming, setNaming] = React.useState(false)
  const name = query.trim()

  /** @type {import('./branch-rows.js').Choose} */
  async function choose(request, stayOpen) {
    const chosen = request === null || (await choosing.run('worktrees/arm', { request }))
    if (!chosen || stayOpen) return
    onClose()
    anchor.current?.querySelector('button')?.focus()
  }

  const detail = say(words.from(state.request?.ref ? shortName(state.request.ref) : (state.current ?? '')))
  const newBranch =
    name && (naming || !branches?.local.includes(name))
      ? { label: say(words.create(name)), pick: () => choose({ ...state.request, new_branch: name }) }
      : { label: say(words.newBranch), pick: () => setNaming(true) }
  const pullRow = pull.busy
    ? { label: say(words.stopPull), pick: pull.cancel }
    : { label: say(words.pull), pick: pull.start }
  // Until the list is here, Enter must not turn a search into a new branch.
  const actions = [
    ...(branches ? [{ key: 'new', icon: PlusIcon, detail, ...newBranch }] : []),
    ...(naming || name ? [] : [{ key: 'pull', icon: DownloadIcon, ...pullRow }]),
  ]
  const rows = naming ? [] : branchRows({ state, branches, dirty, query: name, choose })

  /** @returns {{text: string, tone?: 'error'} | undefined} */
  function status() {
    const problem = choosing.problem ?? pull.problem ?? failure?.text
    if (problem) return { text: say(problem), tone: 'error' }
    if (pull.busy)
      return {
        text: `${say(progress?.step ?? words.pulling)} ${progress?.percent ? `${progress.percent}%` : ''}`,
      }
    if (pull.outcome) return { text: say(pull.outcome.summary), tone: pull.outcome.ok ? undefined : 'error' }
    return branches ? undefined : { text: say(words.loading) }
  }

  /** @param {string} text */
  function onQuery(text) {
    choosing.clear()
    setQuery(text)
  }

  return html`<${Picker}
    anchor=${anchor}
    placeholder=${say(naming ? words.newBranchName : words.search)}
    query=${query}
    onQuery=${onQuery}
    rows=${rows}
    actions=${actions}
    status=${status()}
    onClose=${onClose}
  />`
}
