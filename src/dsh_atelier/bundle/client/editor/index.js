/** Where the editor appears on the page. */

import { say } from '../shared/language.js'
import { addStyles, fillSlot } from '../shared/mount.js'
import { watchQuery } from '../shared/query.js'
import { OpenButton } from './button.js'
import { FILE_TAB, FileTab, fileOf } from './files.js'
import { removeFrame } from './frame.js'
import { EditorSettings } from './settings.js'
import { EDITOR_TAB, EditorTab } from './tab.js'
import { words } from './words.js'

/** @param {Page.Context} root */
export function apply(root) {
  addStyles(root, new URL('style.css', import.meta.url))
  fillSlot(root, 'atelier.settings.details', { id: 'editor', key: 'editor' }, EditorSettings)
  root.plugin({ inject: ['slots', 'sidebarRight', 'sidebarRightTabs'], apply: addTabs })
}

/** @param {Page.Context} ctx */
function addTabs(ctx) {
  /** @type {Atelier.SettingValues | undefined} */
  let settings
  ctx.effect(() =>
    watchQuery('settings/read', (features) => {
      settings = features.find(({ name }) => name === 'editor')?.values
      if (!settings?.enabled) void removeFrame()
    }),
  )
  /** @param {string} address */
  function canOpen(address) {
    const name = fileOf(address)?.toLowerCase()
    const claimed = settings?.enabled ? (settings.claimExtensions ?? []) : []
    return claimed.some((type) => name?.endsWith(`.${type.toLowerCase().replace(/^\*?\./, '')}`))
  }

  const title = () => say(words.editor)
  const guide = [{ id: 'open', order: 15, title, description: () => say(words.guide) }]
  const patterns = ['dsh-resource://file/[\\s\\S]+']
  ctx.effect(() =>
    ctx.sidebarRightTabs.register({ id: EDITOR_TAB, kind: EDITOR_TAB, title, guide, keepMounted: true }),
  )
  ctx.effect(() => ctx.sidebarRightTabs.register({ id: FILE_TAB, kind: FILE_TAB, title, patterns, canOpen }))
  ctx.effect(() => removeFrame)
  fillSlot(ctx, 'sidebar.right.pane.tab', { id: 'editor', key: EDITOR_TAB }, EditorTab)
  fillSlot(ctx, 'sidebar.right.pane.tab', { id: 'editor-file', key: FILE_TAB }, FileTab)
  fillSlot(ctx, 'conversation.session.header.utilities', { id: 'editor', order: 10 }, OpenButton)
}
