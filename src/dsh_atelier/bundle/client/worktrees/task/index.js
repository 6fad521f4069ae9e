/** Where reviewing and managing task spaces appear on the page. */
import { html, WorktreeIcon } from '../../shared/dsh.js'
import { say } from '../../shared/language.js'
import { addStyles, fillSlot } from '../../shared/mount.js'
import { HeaderButton } from './header-button.js'
import { TasksPage } from './page.js'
import { SpareSettings } from './settings.js'
import { TASK_TAB, TaskTab } from './tab.js'
import { words } from './words.js'

/** @param {Page.Context} root */
export function addTaskViews(root) {
  addStyles(root, new URL('style.css', import.meta.url))
  fillSlot(root, 'atelier.settings.details', { id: 'worktrees', key: 'worktrees' }, SpareSettings)
  fillSlot(root, 'main', { id: 'tasks', key: 'atelier-tasks' }, TasksPage)
  const entry = { id: 'tasks', order: 20, label: () => say(words.tasks) }
  fillSlot(root, 'sidebar.panellist', entry, ({ size }) => html`<${WorktreeIcon} size=${size} />`)
  root.plugin({ inject: ['slots', 'sidebarRight', 'sidebarRightTabs'], apply: addTab })
}

/** @param {Page.Context} ctx */
function addTab(ctx) {
  const title = () => say(words.task)
  const guide = [{ id: 'open', order: 12, title, description: () => say(words.guide) }]
  ctx.effect(() => ctx.sidebarRightTabs.register({ id: TASK_TAB, kind: TASK_TAB, title, guide }))
  fillSlot(ctx, 'sidebar.right.pane.tab', { id: 'task', key: TASK_TAB }, TaskTab)
  fillSlot(ctx, 'conversation.session.header.utilities', { id: 'task', order: 9 }, HeaderButton)
}
