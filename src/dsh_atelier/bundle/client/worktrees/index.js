/** Where Worktree mode appears on the page. */
import { html } from '../shared/dsh.js'
import { addStyles, fillSlot } from '../shared/mount.js'
import { Banner } from './banner.js'
import { ConversationChips } from './conversation-chips.js'
import { HeroChips } from './hero-chips.js'
import { RowDetail, RowMark } from './sidebar.js'

/** @param {Page.Context} ctx */
export function apply(ctx) {
  addStyles(ctx, new URL('style.css', import.meta.url))
  /** @param {React.ComponentType<any>} component */
  const perConversation = (component) => (/** @type {Page.SessionProps} */ props) =>
    html`<${component} key=${props.sessionId} ctx=${ctx} ...${props} />`

  const entry = { id: 'worktrees', order: 50 }
  fillSlot(ctx, 'conversation.hero.options', entry, perConversation(HeroChips))
  fillSlot(ctx, 'conversation.input.left', entry, perConversation(ConversationChips))
  fillSlot(ctx, 'conversation.input.dock', entry, perConversation(Banner))
  fillSlot(ctx, 'sidebar.session.row.leading', entry, RowMark)
  fillSlot(ctx, 'sidebar.session.row.hover', entry, RowDetail)
}
