/** The mode and branch pickers of a new conversation. */
import { useAction } from '../shared/action.js'
import { Chip } from '../shared/chip.js'
import { FolderIcon, html, Menu, React, Toast, WorktreeIcon } from '../shared/dsh.js'
import { say } from '../shared/language.js'
import { BranchChip } from './branch-chip.js'
import { useMode } from './mode.js'
import { words } from './words.js'

/** @param {Page.SessionProps} props */
export function HeroChips(props) {
  const { ctx, sessionId } = props
  const { state, look } = useMode(props)
  const [open, setOpen] = React.useState(false)
  const switching = useAction(sessionId)
  const choosing = useAction(sessionId)
  useSendBlock(ctx, sessionId, switching.busy || choosing.busy)
  if (!look) return null

  const selected = state && (state.mode === 'local' ? 'local' : 'arm')
  const items = [
    { id: 'local', label: say(words.local), icon: html`<${FolderIcon} size=${16} />`, disabled: !state },
    state && !state.unavailable
      ? { id: 'arm', label: say(words.worktree), icon: html`<${WorktreeIcon} size=${16} />` }
      : { id: 'reason', type: 'label', text: html`<span className="atelier-menu-note">${look.hint}</span>` },
  ]
  /** @param {string} route */
  function select(route) {
    setOpen(false)
    if (route !== selected) void switching.run(`worktrees/${route}`)
  }

  return html`<div className="atelier-worktree-chips">
    <${Menu}
      portal
      open=${open}
      items=${items}
      selectedId=${selected}
      onSelect=${select}
      onClose=${() => setOpen(false)}
      anchor=${html`<${Chip} ...${look} picker open=${open} onClick=${() => setOpen(!open)} />`}
    />
    ${state?.label && !state.unavailable && html`<${BranchChip} conversation=${sessionId} state=${state} choosing=${choosing} />`}
    ${switching.problem && html`<${Toast} text=${say(switching.problem)} holdMs=${6000} onDone=${switching.clear} />`}
  </div>`
}

/**
 * A message must not overtake the choice that was made before it.
 * @param {Page.Context} ctx
 * @param {string} conversation
 * @param {boolean} blocked
 */
function useSendBlock(ctx, conversation, blocked) {
  React.useLayoutEffect(() => {
    const blocks = ctx.get('conversation')?.blocks
    // There is one block per conversation, and another plugin may hold it.
    if (!blocked || !blocks || blocks.storeFor(conversation).getSnapshot()) return undefined
    blocks.set(conversation, { reason: say(words.switching) })
    return () => blocks.set(conversation, undefined)
  }, [ctx, conversation, blocked])
}
