/** Where temporary chats appear on the page. */
import { addStyles, fillSlot } from '../shared/mount.js'
import { Badge } from './badge.js'
import { NewChatButton } from './button.js'
import { ChatList } from './list.js'

/** @param {Page.Context} ctx */
export function apply(ctx) {
  addStyles(ctx, new URL('style.css', import.meta.url))
  const entry = { id: 'tempchat', order: 40 }
  fillSlot(ctx, 'sidebar.footer.action', entry, NewChatButton)
  fillSlot(ctx, 'conversation.input.left', entry, Badge)
  fillSlot(ctx, 'atelier.settings.details', { ...entry, key: 'tempchat' }, ChatList)
}
