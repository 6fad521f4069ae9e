/** Where experts appear on the page. */
import { say } from '../shared/language.js'
import { addStyles, fillSlot } from '../shared/mount.js'
import { Capsule, QuickPrompts } from './capsule.js'
import { Section } from './section.js'
import { words } from './words.js'

/** @param {Page.Context} ctx */
export function apply(ctx) {
  addStyles(ctx, new URL('style.css', import.meta.url))
  fillSlot(ctx, 'conversation.input.left', { id: 'experts', order: 30 }, Capsule)
  fillSlot(ctx, 'conversation.input.dock', { id: 'experts', order: 30 }, QuickPrompts)
  fillSlot(ctx, 'settings.section', { id: 'experts', order: 91, label: () => say(words.experts) }, Section)
}
