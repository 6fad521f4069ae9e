/** The one VS Code frame of this page. It lives outside React, because a frame that is re-inserted loads again. */
import { call } from '../shared/api.js'

const NAVIGATION_MS = 8000
/** Without `moveBefore` the frame stays on the body, and is laid over its box. */
const canMove = 'moveBefore' in Element.prototype

/** @type {{frame: HTMLIFrameElement, parking: HTMLElement} | undefined} */
let elements
/** @type {Atelier.EditorAddress | undefined} */
let loaded
/** @type {Atelier.EditorAddress | undefined} */
let wanted
/** @type {string | null} */
let windowId = null
let queue = Promise.resolve()

function theElements() {
  if (!elements) {
    const parking = Object.assign(document.createElement('div'), {
      className: 'atelier-editor-parking',
      hidden: true,
    })
    const frame = Object.assign(document.createElement('iframe'), {
      className: 'atelier-editor-frame',
      title: 'VS Code',
    })
    frame.allow = 'clipboard-read; clipboard-write'
    parking.append(frame)
    document.body.append(parking)
    elements = { frame, parking }
  }
  return elements
}

export const hasFrame = () => Boolean(wanted)
export const focusFrame = () => elements?.frame.focus()

/** @param {Atelier.EditorAddress} address */
export const isReachable = ({ port }) => !port || ['127.0.0.1', 'localhost'].includes(location.hostname)

/**
 * Resolves to the id of the frame's window, once that shows this address or a later one.
 * @param {Atelier.EditorAddress} address
 * @param {{shown?: boolean, insist?: boolean}} [how] With `insist`, also if the user closed the folder in VS Code.
 */
export async function navigate(address, { shown = false, insist = false } = {}) {
  wanted = address
  queue = queue.then(async () => {
    if (wanted?.page !== address.page || wanted.run !== address.run) return
    /** @param {object} more */
    async function findWindow(more) {
      windowId = await call('editor/window', { folder: address.folder, shown, ...more }).catch(() => null)
      return windowId
    }
    const isThere = loaded?.page === address.page && loaded.run === address.run
    const { frame } = theElements()
    if (isThere && ((await findWindow({ known: windowId })) || !insist)) return
    // No more keystrokes, then time for VS Code to back up the last ones.
    frame.style.display = 'none'
    await call('editor/leave', { window: windowId }).catch(() => {})
    const left = await load(frame, address)
    frame.style.display = ''
    if (!left) return
    loaded = address
    await findWindow({ loading: true })
  })
  await queue
  return windowId
}

/**
 * False if the user chose to stay, which VS Code offers when it has an edit that it could not back up.
 * @param {HTMLIFrameElement} frame
 * @param {Atelier.EditorAddress} address
 */
function load(frame, { port, page }) {
  return new Promise((resolve) => {
    const isFirst = !frame.src
    frame.addEventListener('load', () => resolve(true), { once: true })
    if (!isFirst) setTimeout(resolve, NAVIGATION_MS, false)
    // The page's own host name: under another the browser would withhold the editor's cookie.
    frame.src = port ? `http://${location.hostname}:${port}${page}` : page
  })
}

/**
 * @param {HTMLElement} box
 * @returns {() => void} Puts it away again.
 */
export function showIn(box) {
  const { frame, parking } = theElements()
  if (canMove) {
    box.moveBefore(frame, null)
    return () => frame.parentNode === box && frame.isConnected && parking.moveBefore(frame, null)
  }
  const follow = new ResizeObserver(() => {
    const { left, top, width, height } = box.getBoundingClientRect()
    parking.style.cssText = `left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`
  })
  follow.observe(box)
  follow.observe(document.body)
  parking.hidden = false
  return () => {
    follow.disconnect()
    parking.hidden = true
  }
}

export async function removeFrame() {
  if (!elements) return
  const { frame, parking } = elements
  elements = loaded = wanted = undefined
  queue = Promise.resolve()
  frame.style.display = 'none'
  await call('editor/leave', { window: windowId }).catch(() => {})
  frame.remove()
  parking.remove()
}
