/** Shows the reply to one of our commands on the start screen, where DSH shows none. */
import { useAction } from './action.js'
import { button } from './controls.js'
import { CheckIcon, html } from './dsh.js'
import { say, useLanguage } from './language.js'
import { fillSlot } from './mount.js'
import { Notice } from './notice.js'
import { useQuery } from './query.js'

const DISMISS = { en: 'Dismiss', zh: '知道了' }

/** @param {Page.Context} ctx */
export function apply(ctx) {
  /** @param {Page.SessionProps} props */
  const onStartScreen = ({ useSession, sessionId }) =>
    useSession((session) => session.blank && !session.promptAttempted) &&
    html`<${Reply} conversation=${sessionId} />`
  fillSlot(ctx, 'conversation.input.dock', { id: 'replies', order: 10 }, onStartScreen)
}

/** @param {{conversation: string}} props */
function Reply({ conversation }) {
  useLanguage()
  const reply = useQuery('commands/reply', { conversation }).data
  const action = useAction(conversation)
  if (!reply) return null
  const look = reply.kind === 'error' ? { tone: 'error' } : { tone: 'plain', icon: CheckIcon }
  return html`<${Notice} ...${look} title="" detail=${say(reply.text)}>
    ${button(DISMISS, () => action.run('commands/dismiss'), { variant: 'ghost' })}
  <//>`
}
