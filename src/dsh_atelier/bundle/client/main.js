/** Starts each part of the page on its own, so that one part's failure leaves the others working. */
import { listen } from './shared/events.js'
import { followLanguage } from './shared/language.js'
import { addStyles } from './shared/mount.js'

const PARTS = {
  drafts: () => import('./shared/drafts.js'),
  editor: () => import('./editor/index.js'),
  experts: () => import('./experts/index.js'),
  replies: () => import('./shared/replies.js'),
  settings: () => import('./settings/index.js'),
  tempchat: () => import('./tempchat/index.js'),
  worktrees: () => import('./worktrees/index.js'),
}

/** @param {Page.Context} root */
export function start(root) {
  root.plugin({
    inject: ['slots', 'locale'],
    apply(ctx) {
      addStyles(ctx, new URL('shared/style.css', import.meta.url))
      ctx.effect(listen)
      followLanguage(ctx)
      for (const [name, load] of Object.entries(PARTS)) {
        load()
          .then(({ apply }) => apply(ctx))
          .catch((error) => console.error(`dsh-atelier: ${name} did not start`, error))
      }
    },
  })
}
