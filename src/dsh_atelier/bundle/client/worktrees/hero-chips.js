/** The mode and branch pickers of a new conversation. */
import { useAction } from '../shared/action.js'
import { Chip } from '../shared/chip.js'
import { FolderIcon, html, Menu, React, Toast, WorktreeIcon } from '../shared/dsh.js'
import { say } from '../shared/language.js'
import { useSendBlock } from '../shared/send-block.js'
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
  useModeOfDraft(props, state, () => switching.run('worktrees/arm'))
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

/** @type {{workspace: string | undefined, draft: string} | null} */
let armedDraft = null

/**
 * Picking another workspace moves the draft to another conversation. What was written for a worktree must not
 * quietly run in a main checkout, so the mode moves with it.
 * @param {Page.SessionProps} props
 * @param {Atelier.WorktreeState | undefined} state
 * @param {() => void} arm
 */
function useModeOfDraft({ sessionId, useSessions, useInput }, state, arm) {
  const workspace = useSessions(({ byId }) => byId[sessionId]?.cwd)
  const draft = useInput((input) => input.draft)
  React.useEffect(() => {
    if (!state || !draft) return
    const followed = armedDraft?.draft === draft && armedDraft.workspace !== workspace
    armedDraft = state.mode === 'armed' ? { workspace, draft } : null
    if (followed && state.mode === 'local') arm()
  })
}
