/** Asks before a space is removed, naming what is kept and what is not. */
import { Dialog } from '../../shared/dialog.js'
import { html } from '../../shared/dsh.js'
import { say } from '../../shared/language.js'
import { useQuery } from '../../shared/query.js'
import { Names } from './act.js'
import { words } from './words.js'

/** @param {{space: string, name?: string, acting: import('./act.js').Acting, onClose: () => void}} props */
export function RemoveDialog({ space, name = '', acting, onClose }) {
  const { data: ignored, failure } = useQuery('worktrees/ignored', { space })
  function remove() {
    onClose()
    void acting.run('remove', { space })
  }
  /**
   * @param {Atelier.Text} heading
   * @param {string[]} [names]
   */
  const list = (heading, names = []) =>
    names.length > 0 &&
    html`<div><p className="atelier-caption">${say(heading)}</p><${Names} names=${names} /></div>`
  return html`<${Dialog}
    title=${words.removeTitle(name)}
    description=${words.removeHint}
    confirm=${words.remove}
    disabled=${!ignored && !failure}
    problem=${failure?.text}
    onConfirm=${remove}
    onClose=${onClose}
  >
    <div className="atelier-task-form">${list(words.kept, ignored?.kept)} ${list(words.dropped, ignored?.dropped)}</div>
  <//>`
}
