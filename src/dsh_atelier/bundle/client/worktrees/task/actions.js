/** The Task tab's buttons. */
import { button } from '../../shared/controls.js'
import { Button, ChevronIcon, html, Menu, React } from '../../shared/dsh.js'
import { say } from '../../shared/language.js'
import { BranchDialog, CommitDialog, MergeDialog, PushedUndoDialog } from './dialogs.js'
import { RemoveDialog } from './remove.js'
import { words } from './words.js'

/**
 * @typedef {object} Props
 * @property {string} space
 * @property {Atelier.PresentTask} task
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
  const [pushed, setPushed] = React.useState(/** @type {Atelier.Undoable | null} */ (null))
  const [latest, ...earlier] = task.undoable.filter(({ obstacle }) => !obstacle)
  const close = () => setOpen('')
  /** @param {string} id */
  function choose(id) {
    setOpen(id in DIALOGS ? id : '')
    acting.clear()
    const move = task.undoable.find(({ number }) => id === `undo-${number}`)
    if (move?.pushed_to) setPushed(move)
    else if (move) void acting.run('undo', { number: move.number })
    else if (id === 'update') void acting.run(id)
    else if (!(id in DIALOGS)) void acting.run(id, { reviewed: review.version })
  }
  const items = [
    { id: 'branch', label: say(words.newBranch) },
    { id: 'update', label: say(words.update(review.base_name)), disabled: !review.behind },
    { id: 'push', label: say(review.branch ? words.push : words.pushNeedsBranch), disabled: !review.branch },
    ...earlier.map(({ number, kind }) => ({ id: `undo-${number}`, label: say(words.undoEarlier(kind)) })),
    { id: 'line', type: 'separator' },
    { id: 'remove', label: say(words.removeSpace), danger: true },
  ]
  const more = html`<${Button} size="sm" disabled=${locked} aria-haspopup="menu" aria-expanded=${open === 'menu'} onClick=${() => setOpen(open ? '' : 'menu')}>
    ${say(words.moreActions)}<${ChevronIcon} size=${12} />
  <//>`
  const { files, dropped } = task.counts
  return html`<div className="atelier-toolbar">
    ${button(words.commitFiles, () => choose('commit'), { disabled: locked || !review.uncommitted })}
    ${button(words.apply, () => choose('apply'), { disabled: locked || !(files || dropped) })}
    ${button(words.mergeInto, () => choose('merge'), { disabled: locked || !(files || review.ahead || review.landed === 'merged') })}
    <${Menu} portal open=${open === 'menu'} anchor=${more} items=${items} onSelect=${choose} onClose=${() => setOpen((now) => (now === 'menu' ? '' : now))} />
    ${latest && button(words.undo(latest.kind), () => choose(`undo-${latest.number}`), { variant: 'ghost', disabled: locked })}
    ${open in DIALOGS && html`<${DIALOGS[open]} ...${props} name=${task.name} onClose=${close} />`}
    ${pushed && html`<${PushedUndoDialog} move=${pushed} acting=${acting} onClose=${() => setPushed(null)} />`}
  </div>`
}
