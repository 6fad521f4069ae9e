/** Ask before a space is removed or purged, naming what is kept and what is not. */
import { Dialog } from '../../shared/dialog.js'
import { html } from '../../shared/dsh.js'
import { useQuery } from '../../shared/query.js'
import { NamedList } from './act.js'
import { words } from './words.js'

/** @typedef {{space: string, name?: string, acting: import('./act.js').Acting, onClose: () => void}} Props */

/** @param {Props} props */
export function RemoveDialog({ space, name = '', acting, onClose }) {
  const { data, failure } = useQuery('worktrees/removal', { space })
  function remove() {
    onClose()
    void acting.run('remove', { space })
  }
  return html`<${Dialog}
    title=${words.removeTitle(name)}
    description=${words.removeHint}
    confirm=${words.remove}
    disabled=${!data && !failure}
    problem=${failure?.text}
    onConfirm=${remove}
    onClose=${onClose}
  >
    <div className="atelier-task-form">
      <${NamedList} warning heading=${words.unsaved} names=${data?.unsaved} />
      <${NamedList} heading=${words.kept} names=${data?.kept} />
      <${NamedList} heading=${words.dropped} names=${data?.dropped} />
    </div>
  <//>`
}

/** @param {Props} props */
export function PurgeDialog({ space, name = '', acting, onClose }) {
  const { data: holders, failure } = useQuery('worktrees/sole-copies', { space })
  function purge() {
    onClose()
    void acting.run('purge', { space, force: Boolean(holders?.length) })
  }
  return html`<${Dialog}
    title=${words.purgeTitle(name)}
    description=${words.purgeHint}
    confirm=${words.purge}
    disabled=${!holders && !failure}
    problem=${failure?.text}
    onConfirm=${purge}
    onClose=${onClose}
  >
    <${NamedList} warning heading=${words.soleCopies} names=${holders} />
  <//>`
}
