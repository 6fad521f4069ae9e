/** How a conversation's mode reads on a chip. */
import { FolderIcon, WarningIcon, WorktreeIcon } from '../shared/dsh.js'
import { say, useLanguage } from '../shared/language.js'
import { useFullAccess } from '../shared/permissions.js'
import { useQuery } from '../shared/query.js'
import { words } from './words.js'

/**
 * No `look` while there is nothing to show.
 * @param {Page.SessionProps} props
 */
export function useMode(props) {
  useLanguage()
  const { data: state, failure } = useQuery('worktrees/state', { conversation: props.sessionId })
  const fullAccess = useFullAccess(props)
  const name = say(words.mode)
  if (state)
    return state.enabled || state.mode !== 'local'
      ? { state, look: { name, ...look(state, fullAccess) } }
      : {}
  // A 404 is a subagent's conversation, or a sidecar that has yet to declare its routes.
  if (!failure || failure.status === 404) return {}
  return { look: { name, icon: WarningIcon, label: say(words.unknown), hint: say(failure.text) } }
}

/**
 * @param {Atelier.WorktreeState} state
 * @param {boolean} fullAccess
 * @returns {{icon: Page.Icon, label: string, hint: string, warning?: string}}
 */
function look({ mode, unavailable, confinable, problem }, fullAccess) {
  if (mode === 'local')
    return { icon: FolderIcon, label: say(words.local), hint: say(unavailable ?? words.localHint) }
  const worktree = { icon: WorktreeIcon, label: say(words.worktree) }
  if (!confinable) return { ...worktree, warning: say(words.unenforced), hint: say(words.unenforcedHint) }
  if (mode === 'failed')
    return { ...worktree, warning: say(words.readOnly), hint: say(problem ?? words.failed) }
  if (fullAccess) return { ...worktree, warning: say(words.unconfined), hint: say(words.unconfinedHint) }
  return { ...worktree, hint: say(mode === 'armed' ? words.armedHint : words.activeHint) }
}

/** @param {Atelier.WorktreeState} state */
export const branchLabel = ({ label, request }) =>
  request?.carry ? `${label} ${say(words.carrying)}` : label
