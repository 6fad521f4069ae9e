/** Marks worktree conversations in the sidebar. */
import { html, WorktreeIcon } from '../shared/dsh.js'
import { say, useLanguage } from '../shared/language.js'
import { useQuery } from '../shared/query.js'
import { words } from './words.js'

/** @param {string} conversation */
function useSpaceName(conversation) {
  useLanguage()
  return useQuery('worktrees/marks').data?.[conversation]
}

/** @param {{sessionId: string}} props */
export function RowMark({ sessionId }) {
  if (!useSpaceName(sessionId)) return null
  return html`<span className="atelier-row-mark" role="img" aria-label=${say(words.worktree)}>
    <${WorktreeIcon} size=${14} />
  </span>`
}

/** @param {{sessionId: string}} props */
export function RowDetail({ sessionId }) {
  const name = useSpaceName(sessionId)
  if (!name) return null
  return html`<div className="atelier-row-detail">
    <${WorktreeIcon} size=${14} /><span className="atelier-clip">${name}</span>
  </div>`
}
