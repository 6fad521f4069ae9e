/** The dialogs of the Task tab's actions. */
import { TextInput } from '../../shared/controls.js'
import { Dialog } from '../../shared/dialog.js'
import { Checkbox, html, React } from '../../shared/dsh.js'
import { say } from '../../shared/language.js'
import { useQuery } from '../../shared/query.js'
import { Names } from './act.js'
import { Commits } from './changes.js'
import { words } from './words.js'

/** @typedef {import('./actions.js').DialogProps} DialogProps */

/**
 * After a failure the dialog stays, with what was typed.
 * @param {DialogProps} props
 * @param {string} route
 * @param {Record<string, unknown>} body
 * @param {boolean} ready
 * @param {() => void} [onDone]
 */
function submitting({ acting, onClose }, route, body, ready, onDone) {
  const disabled = !ready || acting.busy
  async function onConfirm() {
    const outcome = !disabled && (await acting.run(route, body))
    if (!outcome) return
    if (outcome.done) onDone?.()
    onClose()
  }
  return { disabled, onConfirm, problem: acting.problem, onClose: acting.busy ? acting.cancel : onClose }
}

/**
 * A message stays through a conflict, a closed dialog and a reload, until a commit has it.
 * @param {string} key
 * @returns {[string, (text: string) => void]}
 */
function useMessage(key) {
  const name = `atelier-message:${key}`
  const [message, setMessage] = React.useState(() => sessionStorage.getItem(name) ?? '')
  /** @param {string} text */
  function keep(text) {
    setMessage(text)
    sessionStorage.setItem(name, text)
  }
  return [message, keep]
}

/**
 * The review that was on screen when the dialog opened. One that is drawn behind it has not been seen.
 * @param {DialogProps} props
 */
function useSeenReview({ review, acting }) {
  const [seen] = React.useState(review)
  return { seen, isOutdated: seen.version !== review.version && !acting.busy }
}

/** @param {{label: Atelier.Text, value: string, onChange: (text: string) => void, onSubmit: () => void}} props */
const Message = ({ label, value, onChange, onSubmit }) => html`<textarea className="atelier-textarea"
  autoFocus
  rows="3"
  aria-label=${say(label)}
  placeholder=${say(label)}
  value=${value}
  onChange=${(/** @type {React.ChangeEvent<HTMLTextAreaElement>} */ event) => onChange(event.target.value)}
  onKeyDown=${(/** @type {React.KeyboardEvent} */ event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && onSubmit()}
/>`

/** @param {DialogProps} props */
export function CommitDialog(props) {
  const { seen, isOutdated } = useSeenReview(props)
  const [message, setMessage] = useMessage(`commit:${props.space}`)
  const [hooks, setHooks] = React.useState(false)
  const body = { message, hooks, reviewed: seen.version }
  const form = submitting(props, 'commit', body, Boolean(message.trim()) && !isOutdated, () => setMessage(''))
  return html`<${Dialog} title=${words.commitTitle(seen.uncommitted)} confirm=${words.commit} ...${form} problem=${form.problem ?? (isOutdated ? words.outdated : null)}>
    <div className="atelier-task-form">
      <${Message} label=${words.message} value=${message} onChange=${setMessage} onSubmit=${form.onConfirm} />
      <${Checkbox} label=${say(words.runHooks)} checked=${hooks} onChange=${setHooks} />
      <p className="atelier-caption">${say(words.hooksHint)}</p>
    </div>
  <//>`
}

/** @param {DialogProps} props */
export function MergeDialog(props) {
  const { space } = props
  const { seen, isOutdated } = useSeenReview(props)
  const [typed, setTyped] = React.useState(seen.target ?? '')
  const [message, setMessage] = useMessage(`merge:${space}`)
  const [squash, setSquash] = React.useState(false)
  const into = typed.trim()
  const branches = useQuery('worktrees/targets', { space }).data ?? []
  // The review is against the base. Another branch may lack more.
  const asks = into !== seen.base_name && branches.includes(into)
  const { base, head, tree } = seen
  const { data: more, failure } = useQuery(
    'worktrees/surplus',
    asks ? { space, into, base, head, tree } : null,
  )
  const body = { into, message, squash, reviewed: more?.surplus.version ?? seen.version }
  const ready = Boolean(into) && !isOutdated && (!asks || Boolean(more))
  const form = submitting(props, 'merge', body, ready, () => setMessage(''))
  const problem = form.problem ?? failure?.text ?? (isOutdated ? words.outdated : null)
  return html`<${Dialog} title=${words.mergeTitle} description=${seen.uncommitted ? words.commitsFirst(seen.uncommitted) : undefined} confirm=${words.merge} ...${form} problem=${problem}>
    <div className="atelier-task-form">
      <p className="atelier-caption" aria-hidden="true">${say(words.target)}</p>
      <${TextInput} label=${words.target} list="atelier-targets" value=${typed} onChange=${setTyped} onEnter=${form.onConfirm} />
      <datalist id="atelier-targets">
        ${branches
          .filter((name) => name.includes(into) && name !== into)
          .slice(0, 50)
          .map((name) => html`<option key=${name} value=${name} />`)}
      </datalist>
      ${
        more &&
        more.surplus.count > 0 &&
        html`<div className="atelier-surplus">
          <p className="atelier-caption atelier-warning" role="status">${say(words.surplus(into, more.surplus.count, more.files))}</p>
          <${Commits} commits=${more.surplus.commits} count=${more.surplus.count} />
          <${Names} names=${more.surplus.files.map(({ status, path }) => `${status} ${path}`)} count=${more.files} />
        </div>`
      }
      <${Message} label=${words.optionalMessage} value=${message} onChange=${setMessage} onSubmit=${form.onConfirm} />
      <${Checkbox} label=${say(words.squash)} checked=${squash} onChange=${setSquash} />
    </div>
  <//>`
}

/** @param {DialogProps} props */
export function BranchDialog(props) {
  const [name, setName] = React.useState('')
  const form = submitting(props, 'name-branch', { name: name.trim() }, Boolean(name.trim()))
  return html`<${Dialog} title=${words.branchTitle} confirm=${words.create} ...${form}>
    <${TextInput} autoFocus label=${words.branchName} value=${name} onChange=${setName} onEnter=${form.onConfirm} />
  <//>`
}

/** @param {{move: Atelier.Undoable, acting: import('./act.js').Acting, onClose: () => void}} props */
export function PushedUndoDialog({ move, acting, onClose }) {
  function undo() {
    onClose()
    void acting.run('undo', { number: move.number, force: true })
  }
  return html`<${Dialog} title=${words.pushedTitle} description=${words.pushedHint(move.pushed_to ?? '')} confirm=${words.undo(move.kind)} onConfirm=${undo} onClose=${onClose} />`
}
