/** Says whether a temporary chat is restricted, and offers the way into a project. */
import { Chip } from '../shared/chip.js'
import { FolderIcon, html, Menu, React, ShieldIcon, WarningIcon } from '../shared/dsh.js'
import { say, useLanguage } from '../shared/language.js'
import { useFullAccess } from '../shared/permissions.js'
import { useQuery } from '../shared/query.js'
import { ContinueDialog } from './continue.js'
import { words } from './words.js'

/** @param {Page.SessionProps} props */
export function Badge(props) {
  useLanguage()
  const state = useQuery('tempchat/state', { conversation: props.sessionId }).data
  const blank = props.useSession((session) => session.blank)
  const [showing, setShowing] = React.useState(/** @type {'menu' | 'dialog' | null} */ (null))
  const fullAccess = useFullAccess(props)
  const anchor = React.useRef(/** @type {HTMLElement | null} */ (null))
  if (!state) return null

  function closeDialog() {
    setShowing(null)
    anchor.current?.querySelector('button')?.focus()
  }

  const hint = say(
    state.restricted ? words.restrictedHint : fullAccess ? words.fullAccessHint : words.unrestrictedHint,
  )
  const items = [
    { id: 'hint', type: 'label', text: html`<span className="atelier-menu-note">${hint}</span>` },
    { id: 'continue', label: say(words.continue), icon: html`<${FolderIcon} size=${16} />`, disabled: blank },
  ]
  const chip = html`<${Chip}
    name=${say(words.button)}
    icon=${state.restricted ? ShieldIcon : WarningIcon}
    label=${say(state.restricted ? words.restricted : words.unrestricted)}
    hint=${hint}
    open=${showing === 'menu'}
    onClick=${() => setShowing(showing ? null : 'menu')}
  />`
  return html`<span ref=${anchor} className="atelier-temp-badge">
    <${Menu}
      portal
      side="top"
      open=${showing === 'menu'}
      items=${items}
      anchor=${chip}
      onSelect=${() => setShowing('dialog')}
      onClose=${() => setShowing((now) => (now === 'menu' ? null : now))}
    />
    ${showing === 'dialog' && html`<${ContinueDialog} ...${props} root=${state.root} onClose=${closeDialog} />`}
  </span>`
}
