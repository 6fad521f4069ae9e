/** The same chips inside a conversation, where they only inform. */
import { Chip } from '../shared/chip.js'
import { BranchIcon, CopyIcon, html, Menu, React, Toast, writeClipboard } from '../shared/dsh.js'
import { say } from '../shared/language.js'
import { branchLabel, useMode } from './mode.js'
import { words } from './words.js'

/** @param {Page.SessionProps} props */
export function ConversationChips(props) {
  const { state, look } = useMode(props)
  const onHero = props.useSession((session) => session.blank && !session.promptAttempted)
  if (!look || onHero) return null
  const pending = state?.mode === 'armed' && !state.progress
  const mode = pending ? { warning: say(words.nextMessage), ...look } : look
  const branch = state?.label && {
    name: say(words.branch),
    icon: BranchIcon,
    label: branchLabel(state),
    hint: state.path,
  }
  return html`<div className="atelier-worktree-chips">
    <${PathChip} look=${{ ...mode, terse: true }} path=${state?.path} />
    ${branch && html`<${PathChip} look=${branch} path=${state.path} />`}
  </div>`
}

/** @param {{look: {hint: string}, path: string | undefined}} props */
function PathChip({ look, path }) {
  const [open, setOpen] = React.useState(false)
  const [copied, setCopied] = React.useState(/** @type {boolean | null} */ (null))
  const note = html`<span className="atelier-menu-note">${path ?? look.hint}</span>`
  const items = [
    { id: 'path', type: 'label', text: note },
    { id: 'copy', label: say(words.copyPath), icon: html`<${CopyIcon} size=${16} />`, disabled: !path },
  ]
  async function copy() {
    setOpen(false)
    setCopied(await writeClipboard(path ?? ''))
  }
  return html`<${React.Fragment}>
    <${Menu}
      portal
      side="top"
      open=${open}
      items=${items}
      onSelect=${copy}
      onClose=${() => setOpen(false)}
      anchor=${html`<${Chip} ...${look} open=${open} onClick=${() => setOpen(!open)} />`}
    />
    ${
      copied !== null &&
      html`<${Toast}
        text=${say(copied ? words.copied : words.notCopied)}
        tone=${copied ? 'success' : undefined}
        onDone=${() => setCopied(null)}
      />`
    }
  <//>`
}
