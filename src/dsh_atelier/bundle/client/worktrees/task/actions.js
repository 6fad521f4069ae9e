/** The Task tab's buttons, and the dialogs that some of them open. */
import { button, TextInput } from '../../shared/controls.js'
import { Dialog } from '../../shared/dialog.js'
import { Button, Checkbox, ChevronIcon, html, Menu, React } from '../../shared/dsh.js'
import { say } from '../../shared/language.js'
import { useQuery } from '../../shared/query.js'
import { RemoveDialog } from './remove.js'
import { words } from './words.js'

/**
 * @typedef {object} Props
 * @property {string} space
 * @property {Atelier.Task} task
 * @property {Atelier.Review} review
 * @property {import('./act.js').Acting} acting
 * @property {boolean} locked
 */
/** @typedef {Props & {onClose: () => void}} DialogProps */

/** @type {Record<string, React.ComponentType<DialogProps>>} */
const DIALOGS = { commit: CommitDialog, merge: MergeDialog, branch: BranchDialog, remove: RemoveDialog }

/** @param {Props} props */
export function Actions(props) {
  const { task, review, acting, locked } = props
  const [open, setOpen] = React.useState('')
  const close = () => setOpen('')
  /** @param {string} id */
  function choose(id) {
    setOpen(id in DIALOGS ? id : '')
    acting.clear()
    if (!(id in DIALOGS)) void acting.run(id)
  }
  const items = [
    { id: 'branch', label: say(words.newBranch) },
    { id: 'update', label: say(words.update(review.base_name)), disabled: !review.behind },
    { id: 'push', label: say(review.branch ? words.push : words.pushNeedsBranch), disabled: !review.branch },
    { id: 'line', type: 'separator' },
    { id: 'remove', label: say(words.removeSpace), danger: true },
  ]
  const more = html`<${Button} size="sm" disabled=${locked} aria-haspopup="menu" aria-expanded=${open === 'menu'} onClick=${() => setOpen(open ? '' : 'menu')}>
    ${say(words.moreActions)}<${ChevronIcon} size=${12} />
  <//>`
  return html`<div className="atelier-toolbar">
    ${button(words.commitFiles, () => choose('commit'), { disabled: locked || !review.uncommitted })}
    ${button(words.apply, () => choose('apply'), { disabled: locked || !review.files.length })}
    ${button(words.mergeInto, () => choose('merge'), { disabled: locked || !(review.files.length || review.ahead || review.landed === 'merged') })}
    <${Menu} portal open=${open === 'menu'} anchor=${more} items=${items} onSelect=${choose} onClose=${() => setOpen((now) => (now === 'menu' ? '' : now))} />
    ${task.undoable && button(words.undo[task.undoable], () => choose('undo'), { variant: 'ghost', disabled: locked })}
    ${open in DIALOGS && html`<${DIALOGS[open]} ...${props} name=${task.name} onClose=${close} />`}
  </div>`
}

/**
 * After a failure the dialog stays, with what was typed.
 * @param {DialogProps} props
 * @param {string} route
 * @param {Record<string, unknown>} body
 * @param {boolean} ready
 */
function submitting({ acting, onClose }, route, body, ready) {
  const disabled = !ready || acting.busy
  const onConfirm = async () => !disabled && (await acting.run(route, body)) && onClose()
  return { disabled, onConfirm, problem: acting.problem, onClose: acting.busy ? acting.cancel : onClose }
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
function CommitDialog(props) {
  const [message, setMessage] = React.useState('')
  const [hooks, setHooks] = React.useState(false)
  const form = submitting(props, 'commit', { message, hooks }, Boolean(message.trim()))
  return html`<${Dialog} title=${words.commitTitle(props.review.uncommitted)} confirm=${words.commit} ...${form}>
    <div className="atelier-task-form">
      <${Message} label=${words.message} value=${message} onChange=${setMessage} onSubmit=${form.onConfirm} />
      <${Checkbox} label=${say(words.runHooks)} checked=${hooks} onChange=${setHooks} />
      <p className="atelier-caption">${say(words.hooksHint)}</p>
    </div>
  <//>`
}

/** @param {DialogProps} props */
function MergeDialog(props) {
  const { space, review } = props
  const [into, setInto] = React.useState(review.target ?? '')
  const [message, setMessage] = React.useState('')
  const [squash, setSquash] = React.useState(false)
  const branches = useQuery('worktrees/targets', { space }).data ?? []
  const form = submitting(props, 'merge', { into: into.trim(), message, squash }, Boolean(into.trim()))
  return html`<${Dialog} title=${words.mergeTitle} description=${review.uncommitted ? words.commitsFirst(review.uncommitted) : undefined} confirm=${words.merge} ...${form}>
    <div className="atelier-task-form">
      <p className="atelier-caption" aria-hidden="true">${say(words.target)}</p>
      <${TextInput} label=${words.target} list="atelier-targets" value=${into} onChange=${setInto} onEnter=${form.onConfirm} />
      <datalist id="atelier-targets">
        ${branches
          .filter((name) => name.includes(into) && name !== into)
          .slice(0, 50)
          .map((name) => html`<option key=${name} value=${name} />`)}
      </datalist>
      <${Message} label=${words.optionalMessage} value=${message} onChange=${setMessage} onSubmit=${form.onConfirm} />
      <${Checkbox} label=${say(words.squash)} checked=${squash} onChange=${setSquash} />
    </div>
  <//>`
}

/** @param {DialogProps} props */
function BranchDialog(props) {
  const [name, setName] = React.useState('')
  const form = submitting(props, 'name-branch', { name: name.trim() }, Boolean(name.trim()))
  return html`<${Dialog} title=${words.branchTitle} confirm=${words.create} ...${form}>
    <${TextInput} autoFocus label=${words.branchName} value=${name} onChange=${setName} onEnter=${form.onConfirm} />
  <//>`
}
