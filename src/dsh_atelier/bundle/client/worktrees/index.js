/** Where Worktree mode appears on the page. */
import { addStyles, fillSlot } from '../shared/mount.js'
import { Banner } from './banner.js'
import { ConversationChips } from './conversation-chips.js'
import { HeroChips } from './hero-chips.js'
import { RowDetail, RowMark } from './sidebar.js'
import { addTaskViews } from './task/index.js'

/** @param {Page.Context} ctx */
export function apply(ctx) {
  addStyles(ctx, new URL('style.css', import.meta.url))
  const entry = { id: 'worktrees', order: 50 }
  fillSlot(ctx, 'conversation.hero.options', entry, HeroChips)
  fillSlot(ctx, 'conversation.input.left', entry, ConversationChips)
  fillSlot(ctx, 'conversation.input.dock', entry, Banner)
  fillSlot(ctx, 'sidebar.session.row.leading', entry, RowMark)
  fillSlot(ctx, 'sidebar.session.row.hover', entry, RowDetail)
  addTaskViews(ctx)
}
