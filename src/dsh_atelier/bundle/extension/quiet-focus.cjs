/**
 * A private seam of VS Code, loaded into its server. The workbench takes the keyboard whenever it has loaded,
 * even while hidden, and has no setting against that. What the user types in the chat would land in a file.
 */
const { promises } = require('node:fs')

/** Runs in the workbench's page. A focus asked for while the user is elsewhere waits until they come. */
function deferFocus() {
  const { focus } = HTMLElement.prototype
  /** @type {HTMLElement | undefined} */
  let waiting
  HTMLElement.prototype.focus = function (options) {
    waiting = document.hasFocus() ? undefined : this
    if (!waiting) focus.call(this, options)
  }
  window.addEventListener('focus', () => {
    waiting?.focus()
    // VS Code assumes that it starts with the focus, and would miss getting it. On this event it looks again.
    document.dispatchEvent(new Event('visibilitychange'))
  })
  // The editor cancels a click's own effect on the focus.
  window.addEventListener('pointerdown', () => window.focus(), { capture: true })
}

const { readFile } = promises
Object.assign(promises, {
  /** @param {Parameters<typeof readFile>} args */
  async readFile(...args) {
    const content = await readFile(...args)
    if (!String(args[0]).endsWith('workbench.html')) return content
    // The server allows the page's inline scripts by their hashes, so this one too.
    return Buffer.from(String(content).replace('<head>', `<head><script>(${deferFocus})()</script>`))
  },
})
