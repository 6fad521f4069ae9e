/** Puts a message back into the composer when its turn was stopped before DSH had logged it. */
import { call } from './api.js'
import { React } from './dsh.js'
import { fillSlot } from './mount.js'
import { useQuery } from './query.js'

/** @param {Page.Context} ctx */
export function apply(ctx) {
  fillSlot(ctx, 'conversation.input.dock', { id: 'drafts' }, RestoreDraft)
}

/** @param {Page.SessionProps} props */
function RestoreDraft({ sessionId, useSession, useInput, inputActions }) {
  const unsent = useQuery('drafts/unsent', { conversation: sessionId }).data?.text
  // DSH may still put the message back itself, with its attachments.
  const settled = useSession((session) => !session.running && session.pendingSubmissions.length === 0)
  const draft = useInput((input) => input.draft)
  const restored = React.useRef(/** @type {string | undefined} */ (undefined))
  React.useEffect(() => {
    if (unsent === restored.current || !settled) return
    restored.current = unsent
    if (!unsent) return
    if (!draft.includes(unsent)) inputActions.setDraft(draft ? `${unsent}\n${draft}` : unsent)
    call('drafts/restored', { conversation: sessionId }).catch(() => {})
  }, [unsent, settled, draft, inputActions, sessionId])
  return null
}
